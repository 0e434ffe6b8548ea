#include "v_lines.h"

#include <stdint.h>

#define ENV_COMMAND "GCLIFE_V_COMMAND"
#define ENV_FOLDER "GCLIFE_V_FOLDER"
/* In the command, this stands for the file of the test that V is compiling. */
#define TEST_FILE "test"

/* The second run */

static bool is_source(const char *path)
{
	return g_str_has_suffix(path, ".v") || g_str_has_suffix(path, ".vsh") ||
	       g_file_test(path, G_FILE_TEST_IS_DIR);
}

static void add_word(GString *command, const char *word)
{
	g_autofree char *quoted = g_shell_quote(word);
	g_string_append_printf(command, " %s", quoted);
}

/*
 * Adds the options and the source, but not the output or the program's arguments. Returns false if
 * the command runs one of V's tools instead of compiling.
 */
static bool add_arguments(GString *command, const GPtrArray *arguments)
{
	bool runs = false, has_source = false;
	const char *previous = "";
	for (unsigned i = 0; i < arguments->len; previous = arguments->pdata[i++]) {
		const char *word = arguments->pdata[i];
		const bool is_value = g_strv_contains(TEXTS("-d", "-define", "-path"), previous);
		if (g_strv_contains(TEXTS("-o", "-output"), word) && i + 1 < arguments->len) {
			i++;
			continue;
		}
		if (!is_value && g_strv_contains(TEXTS("run", "crun", "build"), word)) {
			runs = strcmp(word, "build") != 0;
			continue;
		}
		const bool is_test = !is_value && strcmp(word, TEST_FILE) == 0;
		if (is_test || (!is_value && *word != '-' && is_source(word)))
			has_source = true;
		else if (g_strv_contains(TEXTS("watch", "-e"), word) ||
		         (*word != '-' && *previous != '-'))
			return false;
		add_word(command, word);
		if (is_test || (has_source && (runs || g_str_has_suffix(word, ".vsh"))))
			break;
	}
	return has_source;
}

void v_lines_prepare(struct launch *launch)
{
	g_autoptr(GString) command = g_string_new(NULL);
	g_autofree char *folder = g_get_current_dir();
	add_word(command, launch->program);
	g_string_append(command, " -g -o -");
	launch_set(launch, ENV_COMMAND,
	           add_arguments(command, launch->arguments) ? command->str : "");
	launch_set(launch, ENV_FOLDER, folder);
}

/* The C of a test contains the path of its source, for its failure messages. */
static char *test_file_of(const struct unit *unit)
{
	for (const struct token *token = tokens_first(&unit->tokens); token->kind; token++)
		if (token->kind == TOKEN_STRING && g_str_has_prefix(token->text, "\"/") &&
		    g_str_has_suffix(token->text, "_test.v\""))
			return token_string_value(token->text);
	return NULL;
}

/* Runs V with -g, and returns its C or null. */
static char *run_again(const struct unit *unit)
{
	const char *command = g_getenv(ENV_COMMAND);
	g_auto(GStrv) words = NULL;
	int count, status;
	if (!command || !g_shell_parse_argv(command, &count, &words, NULL))
		return NULL;
	if (strcmp(words[count - 1], TEST_FILE) == 0) {
		g_free(words[count - 1]);
		if (!(words[count - 1] = test_file_of(unit)))
			return NULL;
	}
	g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), ENV_COMMAND);
	g_autofree char *text = NULL;
	const bool ran = g_spawn_sync(g_getenv(ENV_FOLDER), words, environment,
	                              G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
	                              &text, NULL, &status, NULL);
	return ran && status == 0 ? g_steal_pointer(&text) : NULL;
}

/* Matching the two texts */

/* The tokens up to a semicolon or a brace. A function's first statement is its head. */
struct statement {
	const struct token *first, *last;
	uint64_t hash; /* of the tokens, and of the number of braces that are open */
	const struct marker *place;
};

/* Temporaries all hash alike, because one extra statement renumbers those that follow. */
static guint hash_of_token(const struct token *token)
{
	const char *text = token->text;
	return g_str_has_prefix(text, "_t") && g_ascii_isdigit(text[2]) ? 0 : g_str_hash(text);
}

/* If a function's body opens here, returns its name. Braces are not paired, because of #if. */
static const struct token *function_opened_by(const struct token *brace)
{
	if (!token_is(brace, "{") || !token_is(brace - 1, ")"))
		return NULL;
	const struct token *name = brace - 1;
	for (int depth = 0; name->kind && (depth += token_is(name, ")") - token_is(name, "("));)
		name--;
	if (!name->kind || (--name)->kind != TOKEN_WORD ||
	    token_is_any(name, TEXTS("if", "for", "while", "switch", "return", "else")))
		return NULL;
	return name[-1].kind == TOKEN_WORD || token_is(name - 1, "*") ? name : NULL;
}

/* An `else if` has no #line, so after a block the place returns to where the block opened. */
static const struct marker *place_after(const struct statement *statement, GPtrArray *blocks)
{
	const struct token *last = statement->last;
	const struct marker *place = statement->place;
	if (token_is(last, "{"))
		g_ptr_array_add(blocks, (void *)place);
	else if (token_is(last, "}") && blocks->len)
		place = g_ptr_array_steal_index(blocks, blocks->len - 1);
	return last[1].marker != statement->first->marker ? last[1].marker : place;
}

/* Maps each function's name to its statements, which run on to the next function. */
static GHashTable *statements_by_function(const struct tokens *tokens)
{
	GHashTable *functions =
	        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();
	GArray *current = NULL;
	const struct token *token = tokens_first(tokens);
	for (struct statement statement = {token, .place = token->marker}; token->kind; token++) {
		statement.hash = statement.hash * 1000003 + hash_of_token(token);
		if (!token_is_any(token, TEXTS(";", "{", "}")))
			continue;
		const struct token *name = function_opened_by(token);
		if (name) {
			current = g_array_new(FALSE, FALSE, sizeof statement);
			g_hash_table_insert(functions, (void *)name->text, current);
			g_ptr_array_set_size(blocks, 0);
			statement = (struct statement){name, .place = name->marker};
		}
		statement.last = token;
		if (current)
			g_array_append_val(current, statement);
		const struct marker *place = place_after(&statement, blocks);
		statement = (struct statement){token + 1, NULL, blocks->len, place};
	}
	return functions;
}

/* Part of a function's statements. */
struct stretch {
	const struct statement *all;
	size_t count;
};

/*
 * Matches statements by a longest common subsequence, unless the stretches are too long for that.
 */
static void match_middle(struct stretch built, struct stretch lined, const struct marker **places)
{
	enum { MOST_CELLS = 1 << 26 };
	const size_t width = lined.count + 1;
	if ((built.count + 1) * width > MOST_CELLS)
		return;
	g_autofree uint16_t *lengths = g_new0(uint16_t, (built.count + 1) * width);
	for (size_t i = built.count; i-- > 0;)
		for (size_t j = lined.count; j-- > 0;) {
			uint16_t *cell = &lengths[i * width + j];
			*cell = built.all[i].hash == lined.all[j].hash ? cell[width + 1] + 1
			                                               : MAX(cell[1], cell[width]);
		}
	for (size_t i = 0, j = 0; i < built.count && j < lined.count;) {
		if (built.all[i].hash == lined.all[j].hash)
			places[i++] = lined.all[j++].place;
		else if (lengths[(i + 1) * width + j] > lengths[i * width + j + 1])
			i++;
		else
			j++;
	}
}

/* Returns the #line of each statement that was built, or null where a statement has no match. */
static const struct marker **match(const GArray *built_array, const GArray *lined_array)
{
	struct stretch built = {(const void *)built_array->data, built_array->len},
	               lined = {(const void *)lined_array->data, lined_array->len};
	const struct marker **places = g_new0(const struct marker *, built.count), **next = places;
	for (; built.count && lined.count && built.all->hash == lined.all->hash;
	     built.count--, lined.count--, built.all++)
		*next++ = lined.all++->place;
	while (built.count && lined.count &&
	       built.all[built.count - 1].hash == lined.all[lined.count - 1].hash)
		next[--built.count] = lined.all[--lined.count].place;
	match_middle(built, lined, next);
	return places;
}

/* Moving the unit's tokens */

static const struct marker *copy_marker(struct unit *unit, const struct marker *marker)
{
	struct marker *copy = g_new(struct marker, 1);
	*copy = (struct marker){g_string_chunk_insert_const(unit->tokens.texts, marker->file),
	                        marker->line, false};
	g_ptr_array_add(unit->tokens.markers, copy);
	return copy;
}

/* A function that V generates has no #line at its head or in its first statement. */
static bool has_own_lines(const GArray *lined)
{
	const struct statement *head = (const void *)lined->data;
	const struct token *start = head->first;
	while (start[-1].kind && !token_is_any(start - 1, TEXTS(";", "}")))
		start--;
	return start[-1].marker != head->last[1].marker;
}

/* The unit is preprocessed, so its tokens are matched to statements by their line numbers. */
static void move_function(struct unit *unit, const struct function *function, const GArray *built,
                          const GArray *lined)
{
	g_autofree const struct marker **places = match(built, lined);
	const struct statement *statements = (const void *)built->data,
	                       *head = (const void *)lined->data;
	const struct marker *own = head->first->marker, *original = NULL, *copy = NULL;
	unsigned i = 0;
	for (struct token *token = (struct token *)function->first;
	     token <= function->body->partner; token++) {
		while (i + 1 < built->len && (statements[i].last->line < token->line ||
		                              (statements[i].first == statements[i].last &&
		                               statements[i + 1].first->line == token->line)))
			i++;
		const struct marker *place = places[i] ? places[i] : own;
		if (!copy || place != original)
			copy = copy_marker(unit, original = place);
		token->marker = copy;
		token->line = copy->line;
	}
}

static bool has_lines(const struct unit *unit)
{
	FOR_EACH_FUNCTION (function, unit)
		if (g_str_has_suffix(function->body->partner->marker->file, ".v"))
			return true;
	return false;
}

void v_lines_restore(struct unit *unit)
{
	const char *path = ((const struct marker *)unit->tokens.markers->pdata[0])->file;
	g_autofree char *lined_text = has_lines(unit) ? NULL : run_again(unit), *built_text = NULL;
	if (!lined_text || !g_file_get_contents(path, &built_text, NULL, NULL))
		return;
	struct tokens built_tokens, lined_tokens;
	tokens_read(&built_tokens, built_text, strlen(built_text), path);
	tokens_read(&lined_tokens, lined_text, strlen(lined_text), path);
	g_autoptr(GHashTable) all_built = statements_by_function(&built_tokens),
	                      all_lined = statements_by_function(&lined_tokens);
	FOR_EACH_FUNCTION (function, unit) {
		const GArray *built = g_hash_table_lookup(all_built, function->name->text),
		             *lined = g_hash_table_lookup(all_lined, function->name->text);
		if (built && lined && has_own_lines(lined) &&
		    strcmp(function->name->marker->file, path) == 0)
			move_function(unit, function, built, lined);
	}
	tokens_clear(&built_tokens);
	tokens_clear(&lined_tokens);
}
