/*
 * The Nix evaluator. The runtime reads the types from the objects themselves. Nix values cannot be
 * changed or reused, so the cures are about building fewer of them.
 */
#include "languages.h"

#define EVALUATORS_FAULT "The cause is in the evaluator, so no change to an expression cures it."

struct language language_nix = {
        .name = "Nix",
        .shared_library = "libnix",
        .containers = LAZY_REGEX("^(value|list|environment|string)$"),
        .cures[CURE_GROWTH] =
                "If unevaluated thunks hold it, force them with builtins.foldl' or builtins.seq.",
        .cures[CURE_CHURN] =
                ("To save collections, bind a repeated expression with let, so that it "
                 "is evaluated once."),
        .cures[CURE_LARGE_BLOCKS] =
                ("Each ++ or // copies its operands, so build a large list or set at once, with "
                 "builtins.concatLists or builtins.listToAttrs."),
        .cures[CURE_FRAGMENTATION] = EVALUATORS_FAULT,
        .cures[CURE_SCANNED_DATA] = EVALUATORS_FAULT,
        .cures[CURE_NUMBER_IN_VARIABLE] = EVALUATORS_FAULT,
        .cures[CURE_NUMBER_IN_DATA] = EVALUATORS_FAULT,
        .cures[CURE_NUMBER_IN_FIELD] = EVALUATORS_FAULT,
};
