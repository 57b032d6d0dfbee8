/* wavetank for firmware in C. docs/embedding.md explains it. Generated from embed/src; do not edit.
 *
 * No pointer may be null unless its comment says so, and one that comes with a count of bytes points to that many.
 * A result is written only if the call answers WtError_None. Sessions share nothing, and each may be used by one task
 * at a time. The firmware provides abort(), which only a bug in the library calls. */

#pragma once

#include <stddef.h>
#include <stdint.h>
#include "wavetank_plugin.h"

// A launch in progress. It lives in the storage that was lent, so to end it just use that storage again.
typedef struct WtSession WtSession;

// How a call went. The log has the details of an error.
enum WtError
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It succeeded.
    WtError_None,
    // The bytes are not an image.
    WtError_Foreign,
    // The image is of a version or for a kind of processor that this library does not read.
    WtError_Unsupported,
    // The image does not start at a multiple of 8 bytes.
    WtError_Misaligned,
    // The image is cut short or damaged.
    WtError_Damaged,
    // There is no such device, buffer or finding.
    WtError_NotFound,
    // The storage is too small.
    WtError_Storage,
    // The plugin is not that of the device, or is faulty.
    WtError_Plugin,
    // The bytes do not lie in one buffer.
    WtError_OutOfBounds,
    // The buffer is read-only, or the session has already been stepped.
    WtError_Unwritable,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtError WtError;
#else
typedef uint32_t WtError;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a kernel did wrong.
enum WtFindingKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // An access touched bytes that the launch does not have.
    WtFindingKind_OutOfBounds,
    // A store or atomic went to read-only memory.
    WtFindingKind_ReadOnly,
    // An atomic's address is not a multiple of its size.
    WtFindingKind_Misaligned,
    // A trap, a failed assertion or unreachable code.
    WtFindingKind_Trap,
    // A call went to something that is not a function.
    WtFindingKind_BadCall,
    // Calls or variables needed more stack than the kernel was given.
    WtFindingKind_StackOverflow,
    // No wave can ever progress.
    WtFindingKind_Deadlock,
    // Waves spun on this read until the caches were emptied for them.
    WtFindingKind_StaleSpin,
    // The first load, neither atomic nor volatile, that missed a write which a wave had already issued.
    WtFindingKind_StaleRead,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtFindingKind WtFindingKind;
#else
typedef uint32_t WtFindingKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an address refers to.
enum WtMemory
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // There is no address.
    WtMemory_None,
    // Buffers, variables and functions.
    WtMemory_Global,
    // The workgroup's LDS.
    WtMemory_Lds,
    // The global data share.
    WtMemory_Gds,
    // The work-item's stack.
    WtMemory_Private,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtMemory WtMemory;
#else
typedef uint32_t WtMemory;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a session stands. All but `Running` are final.
enum WtStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It has more to do.
    WtStatus_Running,
    // Every workgroup has ended.
    WtStatus_Finished,
    // A work-item faulted; see `wt_finding`.
    WtStatus_Fault,
    // No wave can ever progress; see `wt_finding`.
    WtStatus_Deadlock,
    // Workgroups wait for others that the device would hold, but that the session was given no room for.
    WtStatus_OutOfRoom,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtStatus WtStatus;
#else
typedef uint32_t WtStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One device of an image, with the kernel and the launch as they are on it.
typedef struct {
    // The name that it was packed by.
    const char *name;
    // The name of the plugin that it needs.
    const char *generation;
    // The kernel's name.
    const char *kernel;
    // For the library alone.
    size_t opaque[56];
} WtDevice;

// A buffer, a variable, or the block of arguments.
typedef struct {
    // Where kernels see it.
    uint64_t address;
    // Its length.
    size_t bytes;
    // What reports call it.
    const char *name;
} WtBuffer;

// Something that a kernel did wrong, and where.
typedef struct {
    // What.
    WtFindingKind kind;
    // What `address` refers to.
    WtMemory memory;
    // What was accessed, called or waited on.
    uint64_t address;
    // The instruction.
    uint32_t pc;
    // Its source line, or 0.
    uint32_t line;
    // The workgroup's position in the grid.
    uint32_t workgroup[3];
    // The work-item's position in the workgroup.
    uint32_t workitem[3];
} WtFinding;

// Gets each line of the log, cut to 255 bytes. `level` is 1 for an error, 2 for a stale read, 3 for the start and end
// of a session, 4 for each legalized operation and 5 for each turn.
typedef void (*WtLogger)(uint32_t level, const char *line);

// The choices of a weak run. With every bound at 0, it is the run of `wavetank run --mode weak --seed`.
typedef struct {
    // The plugin of the device's generation, such as `&wt_gfx942`.
    const WtTable *plugin;
    // Stands for every choice of the scheduler.
    uint64_t seed;
    // The most resident workgroups; 0 for as many as the device holds.
    uint32_t workgroups;
    // The most requests in flight; 0 for the default.
    uint32_t requests;
    // The most lines in one cache; 0 for the default.
    uint32_t cache_lines;
} WtWeak;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The generation `gfx6`.
extern const WtTable wt_gfx6;

// The generation `gfx7`.
extern const WtTable wt_gfx7;

// The generation `gfx90a`.
extern const WtTable wt_gfx90a;

// The generation `gfx942`.
extern const WtTable wt_gfx942;

// The generation `gfx10`.
extern const WtTable wt_gfx10;

// The generation `gfx11`.
extern const WtTable wt_gfx11;

// The generation `gfx12`.
extern const WtTable wt_gfx12;

// The generation `gfx1250`.
extern const WtTable wt_gfx1250;

// Checks the image at the start of `bytes` bytes, and finds its device number `index`, counting from 0. The image
// must stay as it is while the device or a session on it is in use.
WtError wt_open(const void *image, size_t bytes, size_t index, WtDevice *device);

// Finds the buffer that argument `position` points into, counting from 0.
WtError wt_argument(const WtDevice *device, size_t position, WtBuffer *buffer);

// Finds buffer number `index` of all that there are, by rising address.
WtError wt_buffer(const WtDevice *device, size_t index, WtBuffer *buffer);

// One line that says what `error` means.
const char *wt_error_text(WtError error);

// Gives finding number `index` so far, counting from 0: what ended the run, then what was stale.
WtError wt_finding(const WtSession *session, size_t index, WtFinding *finding);

// Sends the log, up to `level`, to `logger`, which may be null.
void wt_set_log(WtLogger logger, uint32_t level);

// The storage that `wt_fast_start` needs, at any alignment.
WtError wt_fast_storage(const WtDevice *device, uint32_t workgroups, size_t *bytes);

// Sets up a launch on flat memory, with at most `workgroups` resident; 0 for as many as the device holds.
WtError wt_fast_start(const WtDevice *device, uint32_t workgroups, void *storage, size_t bytes, WtSession **session);

// The storage that `wt_weak_start` needs, at any alignment.
WtError wt_weak_storage(const WtDevice *device, const WtWeak *weak, size_t *bytes);

// Legalizes the kernel, and sets up a launch on the device's queues and caches.
WtError wt_weak_start(const WtDevice *device, const WtWeak *weak, void *storage, size_t bytes, WtSession **session);

// Runs about `budget` instructions of whole waves. How a run is divided among calls changes no result.
WtStatus wt_step(WtSession *session, uint32_t budget);

// Copies global memory at `address` to `to`. While a weak run goes on, that lacks what is still in queues and caches.
WtError wt_read(const WtSession *session, uint64_t address, void *to, size_t bytes);

// Copies `from` to global memory at `address`, before the first step.
WtError wt_write(WtSession *session, uint64_t address, const void *from, size_t bytes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
