// The same firmware in C: fast mode, and with -DSEEDS also weak mode under two generations.

#include "board.h"
#include "wavetank.h"

static _Alignas(8) const unsigned char reduce[] = {
#embed "reduce.wti"
};
static _Alignas(8) const unsigned char histogram[] = {
#embed "histogram.wti"
};

static unsigned char storage[STORAGE_BYTES];

static void check(WtError error) {
    if (error == WtError_None) return;
    print(wt_error_text(error));
    abort();
}

static void print_log(uint32_t, const char *line) {
    print("log ");
    print(line);
    print("\n");
}

static void print_run(const WtDevice *device, uint32_t seed) {
    print(" ");
    print(device->name);
    print_number(seed, 10, 1);
}

// Steps a session to its end, and prints its first argument and the line of any stale read.
static void report(const WtDevice *device, WtSession *session, uint32_t seed) {
    WtStatus status;
    while ((status = wt_step(session, 7)) == WtStatus_Running) {}
    if (status != WtStatus_Finished) abort();

    WtBuffer result;
    check(wt_argument(device, 0, &result));
    print("result ");
    print(device->kernel);
    print_run(device, seed);
    for (size_t offset = 0; offset < result.bytes; offset += 4) {
        uint32_t word;
        check(wt_read(session, result.address + offset, &word, sizeof word));
        print_number(word, 16, 8);
    }
    print("\n");

    WtFinding finding;
    for (size_t index = 0; wt_finding(session, index, &finding) == WtError_None; index++) {
        if (finding.kind != WtFindingKind_StaleRead) abort();
        print("stale");
        print_run(device, seed);
        print_number(finding.line, 10, 1);
        print("\n");
    }
}

static void run_fast(const void *image, size_t bytes) {
    WtDevice device;
    WtSession *session;
    size_t needed;
    if (wt_open(image, bytes - 1, 0, &device) != WtError_Damaged) abort();
    if (wt_open(image, bytes, 1, &device) != WtError_NotFound) abort();
    check(wt_open(image, bytes, 0, &device));
    check(wt_fast_storage(&device, 0, &needed));
    if (wt_fast_start(&device, 0, storage, needed - 1, &session) != WtError_Storage) abort();
    check(wt_fast_start(&device, 0, storage, sizeof storage, &session));
    report(&device, session, 0);
}

#ifdef SEEDS
static _Alignas(8) const unsigned char message[] = {
#embed "message.wti"
};

static void run_weak(size_t index, const WtTable *plugin) {
    WtDevice device;
    WtSession *session;
    check(wt_open(message, sizeof message, index, &device));
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        check(wt_weak_start(&device, &(WtWeak){.plugin = plugin, .seed = seed}, storage, sizeof storage, &session));
        report(&device, session, seed);
    }
}
#endif

int main(void) {
    wt_set_log(print_log, 3);
    run_fast(reduce, sizeof reduce);
    run_fast(histogram, sizeof histogram);
#ifdef SEEDS
    run_weak(0, &wt_gfx942);
    run_weak(1, &wt_gfx11);
#endif
    return 0;
}
