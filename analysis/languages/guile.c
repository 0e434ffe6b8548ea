/* Scheme run by Guile. The runtime reads the types from the objects' headers. */
#include "languages.h"

struct language language_guile = {
        .name = "Guile",
        .shared_library = "libguile",
        .containers = LAZY_REGEX("^(pair|vector|string|flonum|closure)$"),
        .cures[CURE_GROWTH] =
                "If a cache holds it, make-weak-key-hash-table lets unused entries go.",
        .cures[CURE_LARGE_BLOCKS] = "Make one vector or bytevector, and reuse it with vector-fill! "
                                    "or bytevector-fill!.",
        .cures[CURE_SCANNED_DATA] = "Keep the numbers in a bytevector or a uniform vector such as "
                                    "an f64vector, which is not scanned.",
};
