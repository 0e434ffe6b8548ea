/* C, whose programs call libgc themselves. */
#include "languages.h"

struct language language_c = {
        .name = "C",
        .host = "c",
        .library_sources = LAZY_REGEX("^/usr/(local/)?(include|lib|lib64|share)/|/include/gc/"),
        .library_symbols = LAZY_REGEX("^_start$"),
        .containers = LAZY_REGEX(
                "^((un)?signed |const )?(char|void|int|long|short|float|double|u?int\\d+_t)$"
                "|\\*$|\\[\\]$"),
        .numbers = LAZY_REGEX("^(double|float|short|int|u?int(16|32)_t)(\\[\\])?$"),
        .setting_call = "$($);",
        .setting_place = "C or C++, after GC_INIT()",
        .build_command = "gclife cc --trace ARGUMENTS",
        .cures[CURE_LARGE_BLOCKS] = "Reuse one block, or use GC_malloc_ignore_off_page.",
        .cures[CURE_SCANNED_DATA] = "Unless it hides pointers in numbers, allocate it with "
                                    "GC_MALLOC_ATOMIC, and clear it yourself.",
        .cures[CURE_SELF_POINTER] = "Clear that pointer or make it a weak link, or register the "
                                    "finalizer with GC_register_finalizer_ignore_self.",
        .cures[CURE_FINALIZER_CYCLE] = "Clear that pointer or make it a weak link, or register the "
                                       "finalizer with GC_register_finalizer_no_order.",
        .cures[CURE_POINTER_IN_MALLOC] = "take that memory from GC_MALLOC_UNCOLLECTABLE",
        .cures[CURE_POINTER_IN_MAPPING] = "give that memory to GC_add_roots",
        .cures[CURE_POINTER_IN_THREAD_LOCAL] =
                "keep the pointers in an object from GC_MALLOC_UNCOLLECTABLE, and only its address "
                "in the variable",
        .cures[CURE_POINTER_IN_ATOMIC] =
                "allocate that object with GC_MALLOC, so that it is scanned",
        .cures[CURE_LARGE_FRAMES] =
                "Take large buffers from GC_MALLOC_ATOMIC or malloc, which are not scanned.",
        .cures[CURE_NUMBERS_IN_VARIABLE] = "Unless it holds pointers to collected objects, call "
                                           "GC_exclude_static_roots(&$, &$ + 1) before GC_INIT().",
        .cures[CURE_NUMBERS_IN_MODULE] = "Build that file with symbols to see which variable this "
                                         "is, and pass that variable to GC_exclude_static_roots "
                                         "unless it holds pointers to collected objects.",
        .cures[CURE_REGISTERED_ROOT] = "Give libgc only the part of it that holds pointers, or "
                                       "pass the rest to GC_exclude_static_roots.",
        .cures[CURE_LOCK_FOR_FREE] =
                "Remove the calls of GC_FREE, and leave those objects to the collector.",
        .cures[CURE_DISABLED] =
                "Call GC_enable() once for each GC_disable(), as soon as it is safe to collect.",
        .cures[CURE_NO_AUTOMATIC] =
                "Call GC_set_disable_automatic_collection(0), or call GC_gcollect() more often.",
        .cures[CURE_NATIVE_GROWTH] =
                "libgc never frees such memory, so call free() or the library's own release "
                "function, or take it from GC_MALLOC_ATOMIC.",
        .cures[CURE_FINALIZED_MEMORY] =
                "Call free() as soon as you are done with each one, or take that memory from "
                "GC_MALLOC_ATOMIC so that libgc counts it.",
        .cures[CURE_FINALIZED_DESCRIPTORS] =
                "Call close() or fclose() as soon as you are done with each one.",
        .cures[CURE_UNRETURNED_MEMORY] =
                "Call GC_gcollect_and_unmap() three times when a burst of work has ended.",
        .cures[CURE_NUMBER_IN_VARIABLE] = "Clear it when it is no longer needed, or move it into "
                                          "an object from GC_malloc_atomic.",
        .cures[CURE_NUMBER_IN_DATA] =
                "Its type has no pointers, so allocate it with GC_malloc_atomic, or clear the "
                "field when it is no longer needed.",
        .cures[CURE_NUMBER_IN_FIELD] = "Clear the field when it is no longer needed, or move it "
                                       "into an object of its own from GC_malloc_atomic.",
};
