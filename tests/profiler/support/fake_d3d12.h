// A Direct3D 12 device whose queues run only when told to. It fails the test on what the debug
// layer would report, and on what could remove a real device.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <d3d12.h>

enum { FAKE_MAX_COMMANDS = 512 };

typedef struct fake_command {
    enum { FAKE_WORK, FAKE_STAMP, FAKE_RESOLVE, FAKE_SIGNAL } kind;
    struct fake_object *heap, *target, *allocator;
    uint64_t first, count; // or in `count`, a duration in ns or a fence's value
} fake_command;

typedef struct fake_list {
    ID3D12GraphicsCommandList face;
    D3D12_COMMAND_LIST_TYPE type;
    struct fake_object *allocator;
    bool closed;
    int open_labels, count;
    wchar_t label[256];
    fake_command commands[32];
} fake_list;

typedef struct fake_queue {
    ID3D12CommandQueue face;
    D3D12_COMMAND_LIST_TYPE type;
    uint64_t rate, origin; // its clock reads `origin` at time 0
    int64_t busy_until;    // on the test's clock
    int submits, count;
    bool eager; // it runs whenever a fence is signalled on it
    fake_command waiting[FAKE_MAX_COMMANDS];
} fake_queue;

typedef struct fake_d3d12_state {
    int references; // to all objects together
    int calls_left; // until one that can fail does; negative for never
    int64_t now;    // the test's clock
    double drift;   // 1e-4 makes every queue's clock 100 ppm fast
    bool copy_timestamps, removed, stable_power;
    enum { FAKE_CALIBRATES, FAKE_CALIBRATION_IS_ZERO, FAKE_CALIBRATION_FAILS } calibration;
} fake_d3d12_state;
extern fake_d3d12_state fake;

void fake_queue_init(fake_queue *queue, D3D12_COMMAND_LIST_TYPE type, uint64_t rate);
void fake_list_init(fake_list *list, D3D12_COMMAND_LIST_TYPE type);
void fake_list_work(fake_list *list, int64_t ns);
void fake_queue_execute(fake_queue *queue, fake_list *list);
// Runs what is waiting, from now or from the end of its earlier work.
void fake_queue_run(fake_queue *queue);
