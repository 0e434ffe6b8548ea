/* V with its default collector, under which an array of plain numbers is not scanned. */
#include "languages.h"

struct language language_v = {
        .name = "V",
        .host = "v",
        .executable_text = "V panic: ",
        .source_suffix = ".v",
        .library_top_file = "builtin/builtin.v",
        .containers = LAZY_REGEX("^(array|map|string)$"),
        .names_storage = true,
        .setting_call = "fn C.$(n usize)  // and in main: C.$($)",
        .build_command = "gclife v --trace FILE",
        .cures[CURE_CHURN] =
                ("To save collections, reuse an array with clear(), or build text in a "
                 "strings.Builder."),
        .cures[CURE_LARGE_BLOCKS] =
                "Reuse one array with clear(), or give it its final size at once with []T{cap: n}.",
        .cures[CURE_SCANNED_DATA] =
                "Keep the numbers in an array such as []f64, which is not scanned.",
        .cures[CURE_POINTER_IN_MALLOC] = "take that memory from V's malloc_uncollectable",
};
