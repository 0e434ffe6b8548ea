/* The environment variables by which `gclife record` sets up the runtime, and its modules' files.
 */
#ifndef GCLIFE_VARIABLES_H
#define GCLIFE_VARIABLES_H

/* These two paths are relative to the folder of libgclife. */
#define WIRE_PROVIDER_FILE "gclife/lttng-provider.so" /* declares the events to LTTng */
#define UNSCANNED_FILE "gclife/unscanned.so"          /* is preloaded for --hidden-pointers */

#define WIRE_ENV_RECORDING "GCLIFE_RECORDING"
/* A path to the recorder's own descriptor of the ring's file. It may be empty. */
#define WIRE_ENV_RING "GCLIFE_RING"
#define WIRE_ENV_EVENTS "GCLIFE_EVENTS"
#define WIRE_ENV_DEATHS "GCLIFE_DEATHS"
#define WIRE_ENV_COLLECT_EVERY "GCLIFE_COLLECT_EVERY"
#define WIRE_ENV_SAMPLE "GCLIFE_SAMPLE"
#define WIRE_ENV_STACKS "GCLIFE_STACKS"
#define WIRE_ENV_HEAP "GCLIFE_HEAP"
/* Its value if the trace will have every birth. The process then need not keep objects' sites. */
#define WIRE_HEAP_BY_IDS 2
/* If this is set, it keeps them even without GCLIFE_HEAP, for the snapshots that are asked for. */
#define WIRE_ENV_KEEP_SITES "GCLIFE_KEEP_SITES"
#define WIRE_ENV_VALUES "GCLIFE_VALUES"
#define WIRE_ENV_HIDDEN_POINTERS "GCLIFE_HIDDEN_POINTERS"
#define WIRE_ENV_TYPES "GCLIFE_TYPES"
#define WIRE_ENV_LINES "GCLIFE_LINES"
#define WIRE_ENV_BUILD_TOOLS "GCLIFE_BUILD_TOOLS"
#define WIRE_ENV_CALL_EVENTS "GCLIFE_CALL_EVENTS"
/* Each of these has one pattern on each line. Their order is that of the bits of enum gclife_kind.
 */
#define WIRE_ENV_PATTERNS                                                                          \
	"GCLIFE_COUNT", "GCLIFE_TIME", "GCLIFE_CALLS", "GCLIFE_META", "GCLIFE_DEBUG"

#endif
