/*
 * Works out which Nim line a piece of C came from. A #line applies to all the C up to the next
 * #line, with three corrections.
 *
 * Nim 2 puts the #line of `var x = …` on the declaration of x, at the top of the C block, and none
 * on the assignment. So that line begins where x, or a temporary declared after x, is first used.
 *
 * A template or iterator of the system module brings its own lines into the procedure that uses it.
 * The procedure's own latest line is used instead, since it says more.
 *
 * An assertion's #line has a file without a folder. It counts as the user's only if the user's
 * previous line was in a file of that name.
 */
#include "nim.h"

bool nim_is_system_file(const char *file)
{
	return strstr(file, "/lib/system/") || g_str_has_suffix(file, "/lib/system.nim") ||
	       g_str_has_suffix(file, "/lib/std/private/digitsutils.nim") ||
	       g_str_has_suffix(file, "/lib/std/formatfloat.nim");
}

/* A program may have a folder `lib` too, but no system module in it. */
bool nim_is_library_file(const char *file)
{
	static char *folder;
	if (nim_is_system_file(file) || !g_str_has_suffix(file, ".nim") || !strchr(file, '/') ||
	    (folder && g_str_has_prefix(file, folder)))
		return true;
	const char *lib = g_strrstr(file, "/lib/");
	g_autofree char *start = lib ? g_strndup(file, (size_t)(lib - file) + strlen("/lib/"))
	                             : NULL,
	                *system = lib ? g_strconcat(start, "system.nim", NULL) : NULL;
	if (!lib || !g_file_test(system, G_FILE_TEST_EXISTS))
		return false;
	g_free(folder);
	folder = g_steal_pointer(&start);
	return true;
}

static void move_to(struct nim_lines *lines, const struct marker *marker)
{
	lines->current = marker;
	const bool is_assertion = !strchr(marker->file, '/');
	const char *own = lines->place.own ? lines->place.own->file : "",
	           *slash = strrchr(own, '/');
	const bool is_own = is_assertion ? strcmp(slash ? slash + 1 : own, marker->file) == 0
	                                 : !nim_is_library_file(marker->file);
	if (is_own || !(is_assertion || nim_is_system_file(marker->file)))
		lines->program = marker;
	if (is_own)
		lines->place.own = marker;
}

void nim_lines_begin(struct nim_lines *lines, const struct function *function)
{
	const struct marker *marker = function->name->marker;
	*lines = (struct nim_lines){.seen = marker,
	                            .current = marker,
	                            .declared_at = g_hash_table_new(NULL, NULL),
	                            .entered = g_hash_table_new(NULL, NULL)};
	if (function->first[-1].marker != marker) /* otherwise it is the previous function's */
		move_to(lines, marker);
}

/* If a declaration without an initialiser starts here, returns the variable's name. */
static const struct token *declared_name(const struct token *first)
{
	const struct token *token = first;
	while (token->kind == TOKEN_WORD || (token > first && token_is(token, "*")))
		token++;
	bool declares = token - first >= 2 && token_is(token, ";") &&
	                !token_is_any(first, TEXTS("goto", "return"));
	return declares ? token - 1 : NULL;
}

static bool is_temporary(const char *name)
{
	return name[0] == 'T' && g_ascii_isdigit(name[1]);
}

static void begin_statement(struct nim_lines *lines, const struct token *first)
{
	const struct token *name = declared_name(first);
	const bool is_marked = name && first->marker != lines->seen;
	if (!name)
		lines->declaring = NULL;
	if (is_marked)
		lines->declaring = lines->seen = first->marker;
	if (lines->declaring && (is_marked || is_temporary(name->text)))
		g_hash_table_insert(lines->declared_at, (void *)name->text,
		                    (void *)lines->declaring);
}

static void use_name(struct nim_lines *lines, const char *name)
{
	const struct marker *declared = g_hash_table_lookup(lines->declared_at, name);
	if (declared && g_hash_table_add(lines->entered, (void *)declared) &&
	    (declared->file != lines->current->file || declared->line > lines->current->line))
		move_to(lines, declared);
}

const struct nim_place *nim_lines_advance(struct nim_lines *lines, const struct token *token)
{
	if (token_is_any(token - 1, TEXTS(";", "{", "}")))
		begin_statement(lines, token);
	if (token->marker != lines->seen)
		move_to(lines, lines->seen = token->marker);
	if (token->kind == TOKEN_WORD && !lines->declaring)
		use_name(lines, token->text);
	lines->place.line = lines->program ? lines->program : lines->current;
	return &lines->place;
}

void nim_lines_clear(struct nim_lines *lines)
{
	g_hash_table_unref(lines->declared_at);
	g_hash_table_unref(lines->entered);
}
