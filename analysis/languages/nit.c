/* Nit, whose objects and native arrays are all scanned. Only the bytes of a CString are not. */
#include "languages.h"

struct language language_nit = {
        .name = "Nit",
        .host = "nit",
        .executable_text = "NIT_GC_OPTION",
        .containers = LAZY_REGEX("^\\w*String$"),
        .build_command = "gclife nitc --trace FILE",
        .cures[CURE_LARGE_BLOCKS] =
                ("Reuse one Array with clear, or give it its final size at once "
                 "with Array.with_capacity."),
        .cures[CURE_SCANNED_DATA] = "Keep the numbers in a Bytes, whose storage is not scanned.",
};
