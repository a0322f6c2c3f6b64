/* The interface between wavetile and an engine plugin. It is C, and a plugin links with nothing of
 * wavetile's. Every function may be called from many threads, and must not throw. */
#ifndef WAVETILE_GRAPH_PLUGIN_H
#define WAVETILE_GRAPH_PLUGIN_H

/* NOLINTBEGIN(modernize-deprecated-headers, modernize-use-using, modernize-redundant-void-arg) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It changes whenever a declaration in this file does. Only a plugin of the same version is loaded.
 */
#define WAVETILE_PLUGIN_VERSION 1

/* Functions return null for success, or else a sentence that lasts until the thread's next call. */
typedef const char* WavetileFailure;

/* What wavetile offers a plugin. It lasts as long as the process. */
typedef struct WavetileHost {
    /* "HIP", "CUDA" or "emulator". That says what pointers and streams are. */
    const char* backend;
    /* 0 for information, 1 for a warning, 2 for an error. */
    void (*log)(int level, const char* message);
    /* Each waits for the stream, and has finished when it returns. */
    WavetileFailure (*download)(void* host, const void* device, size_t bytes, void* stream);
    WavetileFailure (*upload)(void* device, const void* host, size_t bytes, void* stream);
} WavetileHost;

/* An integer setting. Its range includes both ends. */
typedef struct WavetileKnob {
    const char* id;
    const char* description;
    int64_t least;
    int64_t most;
    int64_t default_value;
} WavetileKnob;

/* A graph that an engine is asked to run. It lasts only for the call. */
typedef struct WavetileRequest {
    /* As JSON. It is valid and sorted, and every tensor has its uid, type, dims and strides. */
    const char* graph;
    /* One for each of the engine's knobs, within its range. */
    const int64_t* knob_values;
} WavetileRequest;

typedef struct WavetileOffer {
    size_t workspace_bytes;
    /* Left at 0, the engine is ranked after those that give an estimate. */
    double estimated_microseconds;
} WavetileOffer;

typedef struct WavetileTensor {
    int64_t uid;
    void* data;
} WavetileTensor;

typedef struct WavetileEngine {
    /* Its hash is the engine's id. */
    const char* name;
    int is_deterministic;
    size_t knob_count;
    const WavetileKnob* knobs;
    /* Fails, with the reason, for a graph that it does not take whole. It should be quick. */
    WavetileFailure (*offer)(const WavetileRequest* request, WavetileOffer* offer);
    /* Whatever it puts in `plan` is given to `execute` and `destroy`. */
    WavetileFailure (*build)(const WavetileRequest* request, void** plan);
    /* The tensors are those of the variant pack. */
    WavetileFailure (*execute)(const void* plan, const WavetileTensor* tensors, size_t count,
                               void* workspace, void* stream);
    void (*destroy)(void* plan);
} WavetileEngine;

typedef struct WavetilePlugin {
    /* WAVETILE_PLUGIN_VERSION. It is the first field in every version. */
    uint32_t version;
    /* Called for each new handle, once the version is known to match. It may be null. */
    WavetileFailure (*start)(const WavetileHost* host);
    size_t engine_count;
    const WavetileEngine* engines;
} WavetilePlugin;

/* The one symbol that a plugin exports. What it returns must last as long as the process. */
__attribute__((visibility("default"))) const WavetilePlugin* wavetile_plugin(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-deprecated-headers, modernize-use-using, modernize-redundant-void-arg) */

#endif
