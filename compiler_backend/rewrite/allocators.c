#include "allocators.h"

/* The runtime hooks the same functions. A test compares both lists with libgc's exports. */
static const struct allocator allocators[] = {
        {"GC_calloc_explicitly_typed", "nS"},
        {"GC_calloc_do_explicitly_typed", "pn"},
        {"GC_debug_gcj_malloc", "Sp"},
        {"GC_debug_generic_malloc", "S"},
        {"GC_debug_generic_or_special_malloc", "S"},
        {"GC_debug_malloc", "S"},
        {"GC_debug_malloc_atomic", "S"},
        {"GC_debug_malloc_atomic_ignore_off_page", "S"},
        {"GC_debug_malloc_atomic_uncollectable", "S"},
        {"GC_debug_malloc_ignore_off_page", "S"},
        {"GC_debug_malloc_replacement", "S"},
        {"GC_debug_malloc_stubborn", "S"},
        {"GC_debug_malloc_uncollectable", "S"},
        {"GC_debug_malloc_uncollectable_replacement", "S"},
        {"GC_debug_realloc", "pS"},
        {"GC_debug_realloc_replacement", "pS"},
        {"GC_debug_reallocf", "pS"},
        {"GC_debug_reallocf_replacement", "pS"},
        {"GC_debug_strdup", "p"},
        {"GC_debug_strndup", "pn"},
        {"GC_debug_wcsdup", "p"},
        {"GC_finalized_malloc", "Sp"},
        {"GC_gcj_malloc", "Sp"},
        {"GC_gcj_malloc_ignore_off_page", "Sp"},
        {"GC_generic_malloc", "S"},
        {"GC_generic_malloc_ignore_off_page", "S"},
        {"GC_generic_malloc_many", "S"},
        {"GC_generic_malloc_uncollectable", "S"},
        {"GC_generic_or_special_malloc", "S"},
        {"GC_malloc", "S"},
        {"GC_malloc_atomic", "S"},
        {"GC_malloc_atomic_ignore_off_page", "S"},
        {"GC_malloc_atomic_uncollectable", "S"},
        {"GC_malloc_explicitly_typed", "S"},
        {"GC_malloc_explicitly_typed_ignore_off_page", "S"},
        {"GC_malloc_ignore_off_page", "S"},
        {"GC_malloc_kind", "S"},
        {"GC_malloc_kind_global", "S"},
        {"GC_malloc_many", "S"},
        {"GC_malloc_stubborn", "S"},
        {"GC_malloc_uncollectable", "S"},
        {"GC_memalign", "nS"},
        {"GC_posix_memalign", "-nS"},
        {"GC_pvalloc", "S"},
        {"GC_realloc", "pS"},
        {"GC_reallocf", "pS"},
        {"GC_strdup", "p"},
        {"GC_strndup", "pn"},
        {"GC_valloc", "S"},
        {"GC_wcsdup", "p"},
};

/* `(GC_malloc)(n)` is a call too. */
static const struct token *arguments_of(const struct token *name)
{
	if (token_is(name - 1, "(") && token_is(name + 1, ")") && token_is(name + 2, "(") &&
	    (name[-2].kind != TOKEN_WORD || token_is(name - 2, "return")))
		return name + 2;
	return token_call(name);
}

const struct allocator *allocator_called(const struct token *name)
{
	if (name->kind != TOKEN_WORD || !g_str_has_prefix(name->text, "GC_") || !arguments_of(name))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(allocators); i++)
		if (token_is(name, allocators[i].name))
			return &allocators[i];
	return NULL;
}

/* Returns the first token of an argument, or null if the call has too few arguments. */
static const struct token *argument(const struct token *name, size_t index)
{
	const struct token *opening = arguments_of(name), *first = opening + 1;
	for (; index > 0 && first < opening->partner; index--)
		first = token_item_end(first) + 1;
	return first < opening->partner && !token_is(first, ",") ? first : NULL;
}

const struct token *allocator_size(const struct allocator *allocator, const struct token *name)
{
	const char *size = strchr(allocator->arguments, 'S');
	return size ? argument(name, (size_t)(size - allocator->arguments)) : NULL;
}

/*
 * Every argument sets the note, because arguments are evaluated in any order, and the one that is
 * evaluated last may allocate and so use up an earlier note.
 */
void allocator_trace(struct unit *unit, const struct allocator *allocator, const struct token *name,
                     unsigned site, bool is_in_wrapper)
{
	for (size_t i = 0; allocator->arguments[i]; i++) {
		const struct token *first = argument(name, i);
		char kind = allocator->arguments[i];
		if (first && kind != '-')
			unit_wrap(unit, first, token_item_end(first) - 1,
			          (is_in_wrapper ? emit_inner_opening : emit_argument_opening)(
			                  unit->emitter, site, kind == 'p'));
	}
}
