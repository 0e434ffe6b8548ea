/* Common Lisp run by ECL. The runtime reads the types from the objects' headers. */
#include "languages.h"

struct language language_ecl = {
        .name = "ECL",
        .shared_library = "libecl",
        .containers = LAZY_REGEX("^(CONS|VECTOR|(BASE-)?STRING|\\w+-FLOAT)$"),
        .cures[CURE_GROWTH] =
                "If a cache holds it, make-hash-table with :weakness :key lets unused entries go.",
        .cures[CURE_LARGE_BLOCKS] = "Make one array with a :fill-pointer, and reuse it.",
        .cures[CURE_SCANNED_DATA] =
                "Keep the numbers in an array with a numeric :element-type, which is not scanned.",
};
