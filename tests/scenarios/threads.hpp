// Helpers and a job pool for the scenarios in C++.
#ifndef THREADS_HPP
#define THREADS_HPP

#include "scenario.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

class Helper {
  public:
    Helper(const char *name, resting rest, std::function<void()> task)
        : task(std::move(task)), thread(start_helper(name, rest, run, this)) {
    }
    Helper(const Helper &) = delete;
    ~Helper() {
        stop_helper(thread);
    }
    operator helper *() const {
        return thread;
    }

  private:
    static void run(void *self) {
        static_cast<Helper *>(self)->task();
    }
    std::function<void()> task;
    helper *thread;
};

class Pool {
  public:
    Pool(int count, resting rest) : rest(rest) {
        for (int i = 0; i < count; i++) {
            workers.emplace_back([this, i] {
                weft_thread_name(("Worker " + std::to_string(i)).c_str());
                while (rest_until_needed()) {
                    run_one();
                }
            });
        }
    }
    ~Pool() {
        {
            std::lock_guard held(mutex);
            closing = true;
        }
        has_jobs.notify_all();
        for (std::thread &worker : workers) {
            worker.join();
        }
    }
    void submit(const std::function<void()> &job, int copies = 1) {
        {
            std::lock_guard held(mutex);
            jobs.insert(jobs.end(), copies, job);
            unfinished += copies;
        }
        has_jobs.notify_all();
    }
    // Returns once a worker has the job, so that a waiter which helps cannot take it.
    void submit_to_worker(const std::function<void()> &job) {
        submit(job);
        std::unique_lock held(mutex);
        progress.wait(held, [this] { return jobs.empty(); });
    }
    void sleep_until_done() {
        std::unique_lock held(mutex);
        progress.wait(held, [this] { return unfinished == 0; });
    }
    void spin_until_done() const {
        while (unfinished > 0) {
            std::this_thread::yield();
        }
    }
    void help() {
        while (run_one()) {
        }
    }

  private:
    bool sleep_until_needed() {
        std::unique_lock held(mutex);
        has_jobs.wait(held, [this] { return closing || !jobs.empty(); });
        return !jobs.empty();
    }
    bool rest_until_needed() {
        if (rest == REST_IN_IDLE_ZONE) {
            WEFT_ZONE_STYLED("pool", "idle", WEFT_IDLE);
            return sleep_until_needed();
        }
        if (rest == REST_IN_PLAIN_ZONE) {
            WEFT_ZONE("pool", "get job");
            return sleep_until_needed();
        }
        return sleep_until_needed();
    }
    bool run_one() {
        std::unique_lock held(mutex);
        if (jobs.empty()) {
            return false;
        }
        std::function<void()> job = std::move(jobs.front());
        jobs.pop_front();
        if (jobs.empty()) {
            progress.notify_all();
        }
        held.unlock();
        job();
        held.lock();
        if (--unfinished == 0) {
            progress.notify_all();
        }
        return true;
    }

    resting rest;
    std::mutex mutex;
    std::condition_variable has_jobs, progress;
    std::deque<std::function<void()>> jobs;
    std::atomic<int> unfinished = 0;
    bool closing = false;
    std::vector<std::thread> workers;
};

#endif
