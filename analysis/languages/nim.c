/*
 * Nim with --mm:boehm. Its runtime has libgc scan everything but strings, even a seq of numbers.
 * It registers ordered finalizers, and its GC_ref does nothing.
 */
#include "languages.h"

/* The allocators are all in the library, so a user's procedure is never a wrapper. */
static bool is_allocator(G_GNUC_UNUSED const char *symbol, G_GNUC_UNUSED const char *file)
{
	return false;
}

/* The symbol for `cache` in net/util.nim is cache__netZutil_8. */
static char *symbol_source(const char *symbol)
{
	static struct lazy_regex form = LAZY_REGEX("^[^_].*__([A-Za-z0-9]+)_u?[0-9]+(\\.|$)");
	g_autoptr(GMatchInfo) match = NULL;
	if (!strstr(symbol, "__") || !lazy_regex_match(&form, symbol, &match))
		return NULL;
	g_autofree char *module = g_match_info_fetch(match, 1);
	return g_strconcat(g_strdelimit(module, "Z", '/'), ".nim", NULL);
}

#define KEEP_REF                                                                                   \
	"keep a ref to the object in a global seq or table too (GC_ref does nothing with "         \
	"--mm:boehm)"

/* A string has its length, its capacity, and then its bytes. A literal's capacity has this bit. */
static bool append_value(struct example *example, const char *type, uint64_t address)
{
	const uint64_t literal = UINT64_C(1) << 62, length = example_word(example, address, 0),
	               capacity = example_word(example, address, 1);
	const struct piece *piece = example_piece(example, address);
	if (type ? strcmp(type, "string") != 0 : !piece || capacity != (length | literal))
		return false;
	example_append_string(
	        example, (struct characters){address + 2 * sizeof length, length, ENCODING_UTF8});
	return true;
}

struct language language_nim = {
        .name = "Nim",
        .append_value = append_value,
        .host = "nim",
        .executable_text = "fatal.nim",
        .source_suffix = ".nim",
        .generated_suffix = ".nim.c",
        .library_top_file = "system.nim",
        .library_sources = LAZY_REGEX("(^|/)nimbase\\.h$"),
        .library_symbols = LAZY_REGEX("__(system|(pure|std|impure|core|system)Z\\w+)_u?\\d+"),
        .package_sources = LAZY_REGEX("(^|/)(\\.nimble|nimbledeps)/pkgs2?/"),
        .lineless_library_symbols =
                LAZY_REGEX("^(newObj|newSeq|nimNew|rawNewString|mnewString|copyString"
                           "|resizeString|toNimStr|cstrToNimstr|setLength(Str|Seq)|incrSeq"
                           "|genericSeqAssign)"),
        .is_allocator = is_allocator,
        .symbol_source = symbol_source,
        .containers = LAZY_REGEX("^(\\w*String|string)$|^seq\\[|^ref object at "),
        .setting_call = "proc tune(n: uint) {.importc: \"$\", dynlib: \"libgc.so.1\".}; tune($)",
        .build_command = "gclife nim --trace c FILE",
        .has_other_collectors = true,
        .cures[CURE_CHURN] = "To save collections, reuse a seq or string with setLen, or use an "
                             "object in place of a ref object.",
        .cures[CURE_LARGE_BLOCKS] = "Reuse one seq or string with setLen, or give it its final "
                                    "size at once with newSeqOfCap or newStringOfCap.",
        .cures[CURE_SCANNED_DATA] = "With --mm:boehm only strings are not scanned, so keep the "
                                    "numbers in a string, as a StringStream does.",
        .cures[CURE_NUMBERS_IN_VARIABLE] =
                "Keep the numbers in memory from c_calloc in system/ansi_c, which is not scanned.",
        .cures[CURE_DISABLED] =
                "Call GC_enable() once for each GC_disable(), as soon as it is safe to collect.",
        .cures[CURE_NATIVE_GROWTH] = "libgc never frees what an importc procedure allocates, so "
                                     "call that library's free procedure with defer.",
        .cures[CURE_FINALIZED_MEMORY] = "Free it with defer when you are done with each one, or "
                                        "keep the data in a string so that libgc counts it.",
        .cures[CURE_FINALIZED_DESCRIPTORS] =
                "Close each one with defer: close(file) right after opening it.",
        .cures[CURE_UNRETURNED_MEMORY] =
                "Call GC_fullCollect() ten times when a burst of work has ended.",
        .cures[CURE_POINTER_IN_MALLOC] = KEEP_REF,
        .cures[CURE_POINTER_IN_MAPPING] = KEEP_REF,
        .cures[CURE_POINTER_IN_THREAD_LOCAL] = KEEP_REF,
        .cures[CURE_POINTER_IN_ATOMIC] = KEEP_REF,
};
