/* Scheme compiled by Stalin. Its types are only numbers, so its rows are source lines. */
#include "languages.h"

struct language language_stalin = {
        .name = "Stalin",
        .host = "stalin",
        .executable_text = "stalin_panic",
        .build_command = "gclife stalin --trace -On FILE",
        .cures[CURE_LARGE_BLOCKS] =
                "Make one vector or string, and reuse it with vector-fill! or string-fill!.",
};
