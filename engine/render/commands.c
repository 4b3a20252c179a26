// Records quads and batches them.
#include "engine/render/commands.h"

#include "engine/core/memory.h"

#include <stdbool.h>
#include <string.h>

void render_commands_free(render_commands *commands) {
    memory_free(commands->vertices);
    memory_free(commands->batches);
    *commands = (render_commands){.name = commands->name};
}

void render_commands_reset(render_commands *commands) {
    commands->material = (render_material){0};
    commands->quad_count = 0;
    commands->batch_count = 0;
}

void render_commands_reserve(render_commands *commands, int quad_count) {
    commands->vertices = memory_reserve(commands->vertices, &commands->quad_capacity, quad_count,
                                        4 * sizeof(render_vertex));
}

void render_set_material(render_commands *commands, const render_material *material) {
    commands->material = *material;
}

static bool same_material(const render_material *a, const render_material *b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): no padding, and bits are what count
    return memcmp(a, b, sizeof *a) == 0;
}

render_vertex *render_add_vertices(render_commands *commands, int quad_count) {
    if (quad_count <= 0)
        return NULL;
    int first = commands->quad_count;
    int last = commands->batch_count - 1;
    if (last < 0 || !same_material(&commands->batches[last].material, &commands->material)) {
        last = commands->batch_count++;
        commands->batches = memory_reserve(commands->batches, &commands->batch_capacity,
                                           commands->batch_count, sizeof(render_batch));
        commands->batches[last] = (render_batch){commands->material, first, 0};
    }
    commands->batches[last].quad_count += quad_count;
    commands->quad_count += quad_count;
    render_commands_reserve(commands, commands->quad_count);
    return commands->vertices + 4 * first;
}

void render_quads(render_commands *commands, const render_quad *quads, int count) {
    render_vertex *corner = render_add_vertices(commands, count);
    for (int i = 0; i < count; i++) {
        render_quad quad = quads[i];
        *corner++ = (render_vertex){quad.x0, quad.y0, quad.u0, quad.v0, quad.color};
        *corner++ = (render_vertex){quad.x1, quad.y0, quad.u1, quad.v0, quad.color};
        *corner++ = (render_vertex){quad.x1, quad.y1, quad.u1, quad.v1, quad.color};
        *corner++ = (render_vertex){quad.x0, quad.y1, quad.u0, quad.v1, quad.color};
    }
}

void render_rectangle(render_commands *commands, float x, float y, float width, float height,
                      render_color color) {
    render_quads(commands, &(render_quad){x, y, x + width, y + height, 0, 0, 0, 0, color}, 1);
}
