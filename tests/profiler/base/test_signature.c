// Signatures as each compiler spells them, and names that only look like one.
#include "base/signature.h"

#include "base/compiler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const char *in_form(const char *name, weft_signature_form form) {
    static char out[256];
    return weft_signature_shorten(name, form, out, sizeof out) ? out : "(left alone)";
}

static void assert_brief(const char *name, const char *brief) {
    if (strcmp(in_form(name, WEFT_SIGNATURE_BRIEF), brief) != 0) {
        fail_msg("%s gave %s", name, in_form(name, WEFT_SIGNATURE_BRIEF));
    }
}

static void gcc_s_spellings_are_shortened(void **state) {
    (void)state;
    assert_brief("virtual void JPH::JobSystemThreadPool::QueueJobs(Job**, uint)",
                 "JobSystemThreadPool::QueueJobs");
    assert_brief("int main()", "main");
    assert_brief("Mesh* load(const Path&)", "load");
    assert_brief("T twice(T) [with T = Vec3]", "twice");
    assert_brief("game::World::World(int)", "World::World");
    assert_brief("virtual game::World::~World()", "World::~World");
    assert_brief("const std::vector<std::pair<int, T> >& a::Pool<T>::all() const & [with T = B]",
                 "Pool::all");
    assert_brief("static long unsigned int {anonymous}::Cache::size()", "Cache::size");
    assert_brief("void game::{anonymous}::tick()", "game::tick");
    assert_brief("World::step(float)::<lambda(int)>", "World::step::lambda");
    assert_brief("a::W::f() const::<lambda()>::<lambda(auto:1)> mutable [with auto:1 = int]",
                 "W::f::lambda::lambda");
    assert_brief("void run()::Local::go()", "Local::go");
    assert_brief("bool operator<(const A&, const A&)", "operator<");
    assert_brief("void Task::operator()(int) const", "Task::operator()");
    assert_brief("T* Ref<T>::operator->() [with T = int]", "Ref::operator->");
    assert_brief("Handle::operator bool() const", "Handle::operator bool");
    assert_brief("static void* Job::operator new [](size_t)", "Job::operator new[]");
    assert_brief("void (* Table::find(int))(float)", "Table::find");
    assert_brief("decltype (a.f()) Caller::call(A) [with A = B]", "Caller::call");
    assert_brief("Flag<(N > 1)> Grid<N>::wide() [with int N = 2]", "Grid::wide");
}

static void clang_s_spellings_are_shortened(void **state) {
    (void)state;
    assert_brief("Job *JPH::Queue::Pop()", "Queue::Pop");
    assert_brief("T ecs::Pool<int>::get(int) const [T = int]", "Pool::get");
    assert_brief("void (anonymous namespace)::tick()", "tick");
    assert_brief("(anonymous namespace)::Key (anonymous namespace)::Cache::key()", "Cache::key");
    assert_brief("auto World::step(float)::(anonymous class)::operator()(int) const",
                 "World::step::lambda");
    assert_brief("auto main()::(lambda)::operator()() const", "main::lambda");
    assert_brief("void each(F) [F = (lambda at a.cpp:3:5)]", "each");
    assert_brief("Stream &Stream::operator<<(int)", "Stream::operator<<");
    assert_brief("void (*Table::find(int))(float)", "Table::find");
}

static void msvc_s_and_demanglers_spellings_are_shortened(void **state) {
    (void)state;
    assert_brief("void __cdecl JPH::Pool::Queue(class JPH::Job **,unsigned int)", "Pool::Queue");
    assert_brief("__thiscall World::World(void)", "World::World");
    assert_brief("public: virtual int __stdcall A::f(void) const __ptr64", "A::f");
    assert_brief(
        "class std::vector<int,class std::allocator<int> > __cdecl P<int>::all<float>(void)",
        "P::all");
    assert_brief("void __cdecl `anonymous-namespace'::tick(void)", "tick");
    assert_brief("auto __cdecl World::step::<lambda_1>::operator ()(int) const",
                 "World::step::lambda");
    assert_brief("void __vectorcall Task::operator ()(void)", "Task::operator()");
    assert_brief("bool __cdecl operator <(const struct A &,const struct A &)", "operator<");
    assert_brief("void (__cdecl *__cdecl Table::find(int))(float)", "Table::find");
    assert_brief("JPH::Body::Name[abi:cxx11](int) const [clone .cold]", "Body::Name");
    assert_brief("main::{lambda(int)#1}::operator()(int) const", "main::lambda");
}

static void other_names_are_left_alone(void **state) {
    (void)state;
    const char *const names[] = {
        "",           "load (async)", "a::b",          "update(dt)",        "Draw mesh(es)",
        "(idle)",     "A::step(3)",   "Job: A::run()", "wait for A::run()", "A::run() again",
        "A::run(int", "A::f() [2]",   "long load (x)", "operator"};
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        assert_brief(names[i], "(left alone)");
    }
}

static void each_form_says_more(void **state) {
    (void)state;
    const char *name = "T ecs::Pool<T>::get(int) const [with T = Body]";
    assert_string_equal(in_form(name, WEFT_SIGNATURE_TEMPLATES), "Pool<T>::get [with T = Body]");
    assert_string_equal(in_form(name, WEFT_SIGNATURE_PARAMETERS),
                        "Pool<T>::get(int) const [with T = Body]");
    assert_string_equal(in_form(name, WEFT_SIGNATURE_NAMESPACES), name + 2);
}

static void long_names_and_small_buffers_are_cut(void **state) {
    (void)state;
    char name[1024], out[6];
    snprintf(name, sizeof name, "void a::Pool::get(T%0*d", 1004, 0);
    assert_brief(name, "Pool::get");
    assert_true(weft_signature_shorten(name, WEFT_SIGNATURE_BRIEF, out, sizeof out));
    assert_string_equal(out, "Pool:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_s_spellings_are_shortened),
        cmocka_unit_test(clang_s_spellings_are_shortened),
        cmocka_unit_test(msvc_s_and_demanglers_spellings_are_shortened),
        cmocka_unit_test(other_names_are_left_alone),
        cmocka_unit_test(each_form_says_more),
        cmocka_unit_test(long_names_and_small_buffers_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
