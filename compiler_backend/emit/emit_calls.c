/*
 * Writes the breakpoints of functions as C text. The parameters' types are unknown here, so the
 * text has the compiler classify them. It may go into preprocessed C, so it can use no macro.
 */
#include "emit.h"

enum { SORT_BITS = 4, MOST_ARGUMENTS = 8, SORTS_SHIFT = 32 };

/* @ stands for an expression. Classes 1 to 4 are integers, 5 is a pointer, and 8 is floating. */
#define CLASS "__builtin_classify_type(@)"
#define IF_CLASS(test) "__builtin_choose_expr(" CLASS test ",@,0)"
#define WORD "gclife_word_of((gclife_word)" IF_CLASS("-1u<5") ",(double)" IF_CLASS("==8") ")"
#define SORT                                                                                       \
	"(" CLASS "==8?GCLIFE_REAL:" CLASS "==5?GCLIFE_POINTER:" CLASS                             \
	"-1u>3||sizeof(@)>8?GCLIFE_OPAQUE:" IF_CLASS(                                              \
	        "-1u<4") "*0-1<1?GCLIFE_SIGNED:GCLIFE_UNSIGNED)"
#define IS_VOID "__builtin_types_compatible_p(__typeof__(@),void)"

/* Here @ is the function's call of itself. */
#define CALL_AND_RETURN                                                                            \
	"__extension__ __auto_type gclife_result=__builtin_choose_expr(" IS_VOID ",(@,(struct "    \
	"gclife_entry){0,0}),@);"
#define LEAVE "gclife_leave(gclife_entered.gclife_ticket," SORT "," WORD ");"
#define RETURN "return __builtin_choose_expr(" IS_VOID ",(void)0,gclife_result);"

static void append_filled(GString *text, const char *pattern, const char *expression)
{
	for (const char *at = pattern; *at; at++)
		g_string_append_len(text, *at == '@' ? expression : at, *at == '@' ? -1 : 1);
}

static const char *name_of(const struct emit_function *function, size_t parameter)
{
	return (function->names ? function->names : function->parameters)[parameter];
}

static void define(struct gclife_emitter *emitter, const struct emit_function *function)
{
	g_autoptr(GString) names = g_string_new(NULL);
	unsigned arity = 0;
	for (size_t i = 0; function->parameters[i]; i++)
		if (*name_of(function, i))
			g_string_append_printf(names, "%s%s", arity++ ? "," : "",
			                       name_of(function, i));
	g_string_append_printf(emitter->definitions, "\t{%uu, %uu", function->line, arity);
	const char *texts[] = {function->module, function->name,   names->str,
	                       function->file,   function->symbol, function->source};
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_string_append_printf(emitter->definitions, ", %s",
		                       gclife_emit_string(emitter, texts[i] ? texts[i] : ""));
	g_string_append(emitter->definitions, "},\n");
}

static const char *own_code(struct gclife_emitter *emitter, const struct emit_function *function,
                            unsigned number)
{
	if (function->exit == EXIT_BY_SCOPE)
		return "0";
	if (function->exit == EXIT_BY_NAME)
		return emit_keep(emitter, "(gclife_code)%s", function->symbol);
	g_string_append_printf(
	        emitter->aliases,
	        "static __typeof__(%s) gclife_alias_%u __attribute__((__alias__(\"%s\")));\n",
	        function->symbol, number, function->symbol);
	g_string_append_printf(emitter->own_codes, "\t[%u] = (gclife_code)gclife_alias_%u,\n",
	                       number, number);
	return emit_keep(emitter, "gclife_own_code(%u)", number);
}

static void append_entry(GString *text, const struct emit_function *function, unsigned number,
                         const char *code)
{
	g_autoptr(GString) words = g_string_new(NULL);
	g_string_append_printf(text, "gclife_enter(gclife_switch(%u)", number);
	for (size_t i = 0, taken = 0; function->parameters[i] && taken < MOST_ARGUMENTS; i++) {
		if (!*name_of(function, i))
			continue;
		append_filled(text, "|(gclife_word)" SORT, function->parameters[i]);
		g_string_append_printf(text, "<<%zu", SORTS_SHIFT + SORT_BITS * taken++);
		append_filled(words, "," WORD, function->parameters[i]);
	}
	g_string_append_printf(text, ",__builtin_dwarf_cfa(),__builtin_return_address(0),%s%s)",
	                       code, words->str);
}

static void append_call_of_itself(GString *text, const struct emit_function *function)
{
	g_autofree char *arguments = g_strjoinv(",", (char **)function->parameters);
	g_autofree char *call = g_strdup_printf(
	        "((__typeof__(%s)*)gclife_entered.gclife_again)(%s)", function->symbol, arguments);
	append_filled(text, "if(gclife_entered.gclife_again){" CALL_AND_RETURN, call);
	append_filled(text, LEAVE, "gclife_result");
	append_filled(text, RETURN "}", call);
}

const char *emit_breakpoint(struct gclife_emitter *emitter, const struct emit_function *function)
{
	const unsigned number = emitter->functions++;
	const bool by_scope = function->exit == EXIT_BY_SCOPE;
	g_autoptr(GString) text = g_string_new(NULL);
	define(emitter, function);
	g_string_printf(text,
	                by_scope ? "const gclife_word gclife_ticket "
	                           "__attribute__((__cleanup__(gclife_leave_scope),__unused__))=!"
	                           "gclife_switch(%u)?0:"
	                         : "if(__builtin_expect(gclife_switch(%u),0)){const struct "
	                           "gclife_entry gclife_entered=",
	                number);
	append_entry(text, function, number, own_code(emitter, function, number));
	g_string_append(text, by_scope ? ".gclife_ticket;" : ";");
	if (!by_scope)
		append_call_of_itself(text, function);
	return emit_keep(emitter, "%s%s", text->str, by_scope ? "" : "}");
}

const char *gclife_emit_breakpoint(struct gclife_emitter *emitter, const char *symbol,
                                   const char *const *parameters, const char *module,
                                   const char *name, const char *file, unsigned line)
{
	return emit_breakpoint(emitter,
	                       &(struct emit_function){symbol, module, name, file, line,
	                                               EXIT_BY_NAME, parameters, NULL, NULL});
}
