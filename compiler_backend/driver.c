#include "driver.h"

#include "cc_command.h"
#include "failure.h"
#include "layout.h"
#include "scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct driver {
	const struct host *host;
	enum traced what;
	char *const *compiler, *const *arguments;
	struct cc_command command;
	struct driver_result *result;
	char *scratch, *header;
	const char *headers;   /* their folder, if the command compiles C */
	char *input;           /* a copy of standard input, if that is a source */
	GHashTable *rewritten; /* the path of the traced copy, by its source's word */
	bool ran_untouched;
};

G_GNUC_PRINTF(2, 3) static void warn(struct driver *driver, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_ptr_array_add(driver->result->warnings, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static void read_input_from(void *path)
{
	if (path)
		dup2(open(path, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

/* With `diagnostics`, they are held back. */
static bool run(struct driver *driver, char *const *arguments, char **diagnostics, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_addv(builder, (const char **)driver->compiler);
	g_strv_builder_addv(builder, (const char **)arguments);
	if (driver->headers) /* last of all, so that only gclife's own are found there */
		g_strv_builder_add_many(builder, "-idirafter", driver->headers, NULL);
	g_auto(GStrv) command = g_strv_builder_end(builder);
	GSpawnFlags flags =
	        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
	return g_spawn_sync(NULL, command, NULL, flags, read_input_from, driver->input, NULL,
	                    diagnostics, &driver->result->wait_status, error);
}

/* Fails with the compiler's first complaint, which names a file and a line. */
static bool run_ours(struct driver *driver, GStrvBuilder *builder, char **diagnostics,
                     GError **error)
{
	g_auto(GStrv) arguments = g_strv_builder_end(builder);
	g_autofree char *file = g_strconcat("@", driver->scratch, "/arguments", NULL);
	g_autofree char *text =
	        driver->command.had_response_file ? cc_response_text(arguments) : NULL;
	if ((text && !g_file_set_contents(file + 1, text, -1, error)) ||
	    !run(driver, text ? (char *[]){file, NULL} : arguments, diagnostics, error))
		return false;
	if (driver->result->wait_status == 0)
		return true;
	const char *line = strstr(*diagnostics, "error");
	for (line = line ? line : *diagnostics; line > *diagnostics && line[-1] != '\n';)
		line--;
	return fail(error, "%.*s", (int)strcspn(line, "\n"), line);
}

static bool is_generated(const struct driver *driver, const struct cc_word *source)
{
	return driver->host->generated && driver->host->generated(source->text);
}

static void add_header(const struct driver *driver, GStrvBuilder *builder)
{
	g_strv_builder_add_many(builder, "-D" EMIT_SITES_MACRO, "-include", driver->header, NULL);
}

static bool preprocess(struct driver *driver, const struct cc_word *source, const char *path,
                       GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *diagnostics = NULL;
	FOR_EACH_WORD (word, &driver->command)
		if (word->role == CC_OTHER)
			g_strv_builder_add(builder, word->text);
	add_header(driver, builder);
	g_strv_builder_add_many(builder, "-w", "-E", "-x", "c", source->text, "-o", path, NULL);
	return run_ours(driver, builder, &diagnostics, error);
}

/* It keeps the source's stem, from which the compiler names its outputs. */
static char *path_for_copy(const struct driver *driver, const struct cc_word *source)
{
	g_autofree char *folder = g_strdup_printf(
	        "%s/%td", driver->scratch, source - (struct cc_word *)driver->command.words->data);
	g_autofree char *stem = g_path_get_basename(source->text);
	if (strrchr(stem, '.'))
		*strrchr(stem, '.') = '\0';
	g_mkdir_with_parents(folder, 0700);
	return g_strdup_printf("%s/%s.%s", folder, stem, is_generated(driver, source) ? "c" : "i");
}

static void restore_file_name(GString *text, const char *file)
{
	struct gclife_emitter *emitter = gclife_emit_new("");
	g_autofree char *line = g_strdup_printf("#line 1 %s\n", gclife_emit_string(emitter, file));
	g_string_prepend(text, line);
	gclife_emit_free(emitter);
}

/* The preprocessor writes UTF-8, and the compiler will read the copy as it does the sources. */
static bool restore_charset(const struct driver *driver, GString *text, GError **error)
{
	static const char option[] = "-finput-charset=";
	const char *charset = NULL;
	FOR_EACH_WORD (word, &driver->command)
		if (g_str_has_prefix(word->text, option))
			charset = word->text + strlen(option);
	size_t length;
	g_autofree char *recoded = charset ? g_convert(text->str, (gssize)text->len, charset,
	                                               "UTF-8", NULL, &length, error)
	                                   : NULL;
	if (recoded)
		g_string_append_len(g_string_truncate(text, 0), recoded, (gssize)length);
	return recoded || !charset;
}

static bool rewrite(struct driver *driver, const struct cc_word *source, GError **error)
{
	const bool generated = is_generated(driver, source);
	const struct host *host = generated ? driver->host : &host_c;
	g_autofree char *copy = path_for_copy(driver, source), *text = NULL;
	size_t length;
	if ((!generated && !preprocess(driver, source, copy, error)) ||
	    !g_file_get_contents(generated ? source->text : copy, &text, &length, error))
		return false;
	g_autoptr(GString) traced =
	        unit_rewrite(text, length, source->text, host, driver->what, error);
	if (!traced)
		return !*error;
	if (generated)
		restore_file_name(traced, source->text);
	else if (!restore_charset(driver, traced, error))
		return false;
	if (!g_file_set_contents_full(copy, traced->str, (gssize)traced->len, 0, 0600, error))
		return false;
	g_hash_table_insert(driver->rewritten, (void *)source, g_steal_pointer(&copy));
	return true;
}

static void rewrite_sources(struct driver *driver)
{
	FOR_EACH_WORD (word, &driver->command) {
		g_autoptr(GError) error = NULL;
		if (word->role == CC_SOURCE && !rewrite(driver, word, &error))
			warn(driver, "%s; %s is compiled untouched, so %s", error->message,
			     word->text,
			     driver->what & TRACE_CALLS ? "its functions will have no breakpoints "
			                                  "and its objects no types"
			                                : "its objects will have no types");
	}
}

static bool links_libgc_statically(const struct cc_command *command)
{
	bool is_static = cc_command_has(command, TEXTS("-static", "-static-pie"));
	FOR_EACH_WORD (word, command) {
		if (g_str_has_prefix(word->text, "-Wl,") && strstr(word->text, "-B"))
			is_static = strstr(word->text, "-Bstatic") != NULL;
		if (g_str_has_suffix(word->text, "libgc.a") ||
		    (is_static && strcmp(word->text, "-lgc") == 0))
			return true;
	}
	return false;
}

static bool links_runtime(const struct cc_command *command)
{
	return !cc_command_has_role(command, CC_STAGE) && !links_libgc_statically(command) &&
	       !cc_command_has(command, TEXTS("-r", "-static", "-static-pie"));
}

/* The copy must find the same headers, and leave its source's name in the debug information. */
static void add_generated_copy(const struct driver *driver, GStrvBuilder *builder,
                               const char *source, const char *copy)
{
	g_autofree char *folder = g_path_get_dirname(source);
	g_autofree char *renaming = g_strdup_printf("-fdebug-prefix-map=%s=%s", copy, source);
	add_header(driver, builder);
	g_strv_builder_add_many(builder, "-D" EMIT_SCOPES_MACRO, "-iquote", folder, copy, NULL);
	if (!strchr(source, '='))
		g_strv_builder_add(builder, renaming);
}

static void add_traced_word(const struct driver *driver, GStrvBuilder *builder,
                            const struct cc_word *word)
{
	const char *copy = g_hash_table_lookup(driver->rewritten, word);
	if (copy && is_generated(driver, word))
		add_generated_copy(driver, builder, word->text, copy);
	else if (copy && strcmp(word->language, "none") == 0)
		g_strv_builder_add(builder, copy);
	else if (copy)
		g_strv_builder_add_many(builder, "-x", "cpp-output", copy, "-x", word->language,
		                        NULL);
	else if (word->role != CC_UNTRACED)
		g_strv_builder_add(builder, word->text);
}

/* The runtime must come before libgc, and its run path after the program's own. */
static void add_traced_words(const struct driver *driver, GStrvBuilder *builder)
{
	struct gclife_emitter *emitter = gclife_emit_new("");
	const char *const *flags =
	        links_runtime(&driver->command) ? gclife_emit_link_flags(emitter) : NULL;
	for (int i = 0; flags && i < EMIT_LIBRARY_FLAGS; i++)
		g_strv_builder_add(builder, flags[i]);
	FOR_EACH_WORD (word, &driver->command)
		add_traced_word(driver, builder, word);
	if (flags)
		g_strv_builder_addv(builder, (const char **)flags + EMIT_LIBRARY_FLAGS);
	gclife_emit_free(emitter);
}

static bool run_traced(struct driver *driver, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *diagnostics = NULL;
	add_traced_words(driver, builder);
	if (driver->ran_untouched)
		g_strv_builder_add(builder, "-w");
	if (!run_ours(driver, builder, &diagnostics, error))
		return false;
	if (!driver->ran_untouched)
		g_string_append(driver->result->diagnostics, diagnostics);
	return true;
}

/* Declarations that were misread must cost only the names of fields, and not the types too. */
static bool run_without_shapes(struct driver *driver)
{
	if (!(driver->what & TRACE_SHAPES))
		return false;
	driver->what &= ~(unsigned)TRACE_SHAPES;
	FOR_EACH_WORD (word, &driver->command) {
		g_autoptr(GError) error = NULL;
		if (g_hash_table_contains(driver->rewritten, word) &&
		    !rewrite(driver, word, &error))
			return false;
	}
	return run_traced(driver, NULL);
}

static bool run_untouched(struct driver *driver, GError **error)
{
	g_autofree char *repeated = NULL;
	bool ran = run(driver, driver->arguments, driver->ran_untouched ? &repeated : NULL, error);
	driver->ran_untouched = true;
	return ran;
}

static bool runs_untouched_first(const struct driver *driver)
{
	FOR_EACH_WORD (word, &driver->command)
		if (word->role == CC_UNTRACED ||
		    (word->role == CC_SOURCE && !is_generated(driver, word)))
			return true;
	return false;
}

static bool is_standard_input(const struct cc_word *word)
{
	return word->role == CC_SOURCE && g_strv_contains(TEXTS("-", "/dev/stdin"), word->text);
}

/* What comes through a pipe can be read only once. */
static bool save_input(struct driver *driver, GError **error)
{
	g_autofree char *text = NULL;
	size_t length;
	FOR_EACH_WORD (word, &driver->command)
		if (is_standard_input(word) && !driver->input)
			driver->input = g_build_filename(driver->scratch, "input", NULL);
	return !driver->input || (g_file_get_contents("/dev/stdin", &text, &length, error) &&
	                          g_file_set_contents(driver->input, text, (gssize)length, error));
}

static bool reads_other_pipe(struct driver *driver)
{
	struct stat status;
	FOR_EACH_WORD (word, &driver->command)
		if (word->role == CC_SOURCE && !is_standard_input(word) &&
		    stat(word->text, &status) == 0 && S_ISFIFO(status.st_mode)) {
			warn(driver,
			     "%s:1: a pipe can be read only once, so this command ran untouched",
			     word->text);
			return true;
		}
	return false;
}

static bool build(struct driver *driver, GError **error)
{
	if (!save_input(driver, error) ||
	    (runs_untouched_first(driver) && !run_untouched(driver, error)))
		return false;
	if (driver->result->wait_status != 0)
		return true;
	/* Dependencies are those of the untouched command. */
	g_unsetenv("DEPENDENCIES_OUTPUT");
	g_unsetenv("SUNPRO_DEPENDENCIES");
	rewrite_sources(driver);
	driver->result->wait_status = 0;
	if (!cc_command_has_role(&driver->command, CC_STAGE) &&
	    links_libgc_statically(&driver->command))
		warn(driver, "libgc is linked statically, so this program cannot be traced; link "
		             "with libgc.so");
	if (!g_hash_table_size(driver->rewritten) && !links_runtime(&driver->command))
		return driver->ran_untouched || run_untouched(driver, error);
	g_autoptr(GError) complaint = NULL;
	if (run_traced(driver, &complaint) || WIFSIGNALED(driver->result->wait_status) ||
	    run_without_shapes(driver))
		return true;
	if (!run_untouched(driver, error))
		return false;
	if (driver->result->wait_status == 0)
		warn(driver, "%s; the traced build failed there, so this command ran untouched",
		     complaint->message);
	return true;
}

/* Code that goes to standard output cannot be written over. */
static bool makes_code(const struct cc_command *command)
{
	FOR_EACH_WORD (word, command)
		if (word->role == CC_OUTPUT &&
		    g_strv_contains(TEXTS("-", "-o-", "/dev/stdout", "/dev/null"), word->text))
			return false;
	if (cc_command_has_role(command, CC_NO_CODE))
		return false;
	FOR_EACH_WORD (word, command)
		if (word->role == CC_SOURCE ||
		    (word->role == CC_INPUT && !g_str_has_suffix(word->text, ".h") &&
		     !g_str_has_suffix(word->language, "-header")))
			return true;
	return false;
}

bool driver_run(const struct host *host, enum traced what, char *const *compiler,
                char *const *arguments, struct driver_result *result, GError **error)
{
	*result = (struct driver_result){0, g_string_new(NULL),
	                                 g_ptr_array_new_with_free_func(g_free)};
	g_autoptr(GHashTable) rewritten = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autofree char *header = layout_path(LAYOUT_HEADERS, "gclife.h");
	struct driver driver = {.host = host,
	                        .what = what & TRACE_OBJECTS ? what | TRACE_SHAPES : what,
	                        .compiler = compiler,
	                        .arguments = arguments,
	                        .result = result,
	                        .header = header,
	                        .rewritten = rewritten};
	g_autofree char *headers = layout_path(LAYOUT_HEADERS, NULL);
	cc_command_read(&driver.command, arguments);
	if (cc_command_has_role(&driver.command, CC_SOURCE) &&
	    !cc_command_has(&driver.command, TEXTS("-nostdinc")))
		driver.headers = headers;
	bool ran = makes_code(&driver.command) && !reads_other_pipe(&driver)
	                   ? (driver.scratch = scratch_new(error)) && build(&driver, error)
	                   : run_untouched(&driver, error);
	cc_command_clear(&driver.command);
	g_free(driver.input);
	scratch_remove(driver.scratch);
	return ran;
}

void driver_result_clear(struct driver_result *result)
{
	g_string_free(result->diagnostics, TRUE);
	g_ptr_array_unref(result->warnings);
}
