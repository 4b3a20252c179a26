// A game on GLFW and OpenGL 3.3, or with --es on OpenGL ES 3, with the whole of Weft. F1 shows the
// overlay, and the key left of 1 opens the console. The lines that end in "// kit" are all that it
// takes. R replaces the window and its context, M grabs the mouse, and Q quits.
//   cc gl_game.c $(pkg-config --cflags --libs weft-kit glfw3 gl) && ./a.out
#include <weft/kit_backends.h> // kit

#include <GLFW/glfw3.h>
#include <stdio.h>
#include <string.h>

static bool replaces_window;

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    if (action != GLFW_PRESS || key < GLFW_KEY_A || key > GLFW_KEY_Z) {
        return;
    }
    fprintf(stderr, "the game got %c\n", key);
    replaces_window = key == GLFW_KEY_R;
    glfwSetWindowShouldClose(window, key == GLFW_KEY_R || key == GLFW_KEY_Q);
    if (key == GLFW_KEY_M) {
        glfwSetInputMode(window, GLFW_CURSOR, GLFW_CURSOR_DISABLED);
    }
}

static void *get_proc(const char *function) {
    return (void *)glfwGetProcAddress(function);
}

static GLFWwindow *open_window(bool es) {
    glfwWindowHint(GLFW_CLIENT_API, es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, es ? 0 : 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = glfwCreateWindow(960, 540, "Bars", NULL, NULL);
    if (window) {
        glfwMakeContextCurrent(window);
        glfwSetKeyCallback(window, on_key);
        fputs("the graphics are new\n", stderr);
    }
    replaces_window = false;
    return window;
}

static void draw_bars(int width) {
    WEFT_FUNCTION("render");
    glDisable(GL_SCISSOR_TEST);
    glClearColor(10 / 255.0f, 40 / 255.0f, 60 / 255.0f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glClearColor(1, 0.67f, 0.24f, 1);
    for (int i = 0; i < 32; i++) {
        glScissor(width * i / 32, 0, width / 40, (int)(glfwGetTime() * (9 + i % 7 * 8)) % 100);
        glClear(GL_COLOR_BUFFER_BIT);
    }
}

static void present(GLFWwindow *window) {
    WEFT_ZONE_STYLED("render", "present", WEFT_IDLE);
    glfwSwapBuffers(window);
    glfwWaitEventsTimeout(0.03);
}

int main(int argc, char **argv) {
    const bool es = argc > 1 && strcmp(argv[1], "--es") == 0;
    const char *folder = argc > 1 + es ? argv[1 + es] : "weft";
    weft_kit *kit = weft_kit_create(&(weft_kit_config){.user_dir = folder}); // kit
    weft_kit_set_level(kit, "bars");                                         // kit
    do {
        GLFWwindow *window = glfwInit() ? open_window(es) : NULL;
        if (!window) {
            fputs("GLFW cannot open a window\n", stderr);
            return 1;
        }
        const weft_kit_gl_config config = {.get_proc = get_proc}; // kit
        weft_kit_gl *gl = weft_kit_gl_create(kit, &config);       // kit
        weft_kit_glfw_attach(kit, window);                        // kit
        while (!glfwWindowShouldClose(window)) {
            int width, height;
            glfwGetFramebufferSize(window, &width, &height);
            draw_bars(width);
            weft_kit_gl_draw(gl, width, height); // kit
            present(window);
            weft_frame(); // kit
        }
        weft_kit_gl_destroy(gl); // kit
        glfwDestroyWindow(window);
    } while (replaces_window);
    glfwTerminate();
    weft_kit_destroy(kit); // kit
    return 0;
}
