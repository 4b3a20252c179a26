// A tool on Dear ImGui with the whole of Weft. F1 shows the overlay, and the key left of 1 opens
// the console. The lines that end in "// kit" are all that it takes, whatever renderer ImGui has.
// R replaces that renderer's objects, and Q quits. Build it with ImGui's own two back ends:
//   c++ imgui_game.cpp imgui_impl_glfw.cpp imgui_impl_opengl3.cpp
//       $(pkg-config --cflags --libs weft-kit imgui glfw3 gl)
#include <weft/kit_glfw.h>    // kit
#include <weft/kit_imgui.hpp> // kit

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <cstdio>

static void on_key(GLFWwindow *window, int key, int, int action, int) {
    if (action != GLFW_PRESS || key < GLFW_KEY_A || key > GLFW_KEY_Z) {
        return;
    }
    std::fprintf(stderr, "the game got %c\n", key);
    glfwSetWindowShouldClose(window, key == GLFW_KEY_Q);
    if (key == GLFW_KEY_R) {
        ImGui_ImplOpenGL3_DestroyDeviceObjects();
        std::fputs("the graphics are new\n", stderr);
    }
}

static void lay_out_windows() {
    WEFT_FUNCTION("tool");
    static float volume = 0.5f;
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    ImGui::SetNextWindowPos(ImVec2(20, 440), ImGuiCond_Once);
    ImGui::Begin("Settings", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::SliderFloat("Volume", &volume, 0, 1);
    ImGui::End();
}

static void render(GLFWwindow *window) {
    WEFT_FUNCTION("render");
    ImGui::Render();
    glClearColor(10 / 255.0f, 40 / 255.0f, 60 / 255.0f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    WEFT_ZONE_STYLED("render", "present", WEFT_IDLE);
    glfwSwapBuffers(window);
    glfwWaitEventsTimeout(0.03);
}

int main(int argc, char **argv) {
    GLFWwindow *window =
        glfwInit() ? glfwCreateWindow(960, 540, "Bars", nullptr, nullptr) : nullptr;
    if (!window) {
        std::fputs("GLFW cannot open a window\n", stderr);
        return 1;
    }
    glfwMakeContextCurrent(window);
    glfwSetKeyCallback(window, on_key);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL3_Init();
    const char *folder = argc > 1 ? argv[1] : "weft";
    const weft_kit_config config = {.user_dir = folder}; // kit
    weft_kit *kit = weft_kit_create(&config);            // kit
    weft_kit_set_level(kit, "settings");                 // kit
    weft_kit_glfw_attach(kit, window);                   // kit
    weft::kit_imgui overlay(kit);                        // kit
    while (!glfwWindowShouldClose(window)) {
        lay_out_windows();
        overlay.draw(); // kit
        render(window);
        weft_frame(); // kit
    }
    weft_kit_destroy(kit); // kit
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
    return 0;
}
