/*
 * Decodes Nim's names. The procedure `mk` of the module `t` is mk__t_32 in 1.6, mk__t_u33 in 2.2,
 * and _ZN1t2mkE… in 2.2 with --debugger:native.
 */
#include "nim.h"

#include "source_mark.h"

static char *itanium_base(const char *symbol)
{
	const char *name = NULL;
	size_t length = 0;
	const char *at = symbol + strlen("_ZN");
	for (int parts = 0; parts < 2; parts++, at = name + length) {
		char *end;
		length = g_ascii_strtoull(at, &end, 10);
		name = end;
		if (!length || strnlen(name, length) < length)
			return NULL;
	}
	return *at == 'E' ? g_strndup(name, length) : NULL;
}

/* Null unless the symbol ends in __module_number. */
static char *classic_base(const char *symbol)
{
	const char *number = strrchr(symbol, '_'), *module = strstr(symbol, "__");
	if (!module || module == symbol || number <= module + 2)
		return NULL;
	number += number[1] == 'u' ? 2 : 1;
	if (!*number || strspn(number, "0123456789") != strlen(number))
		return NULL;
	return g_strndup(symbol, (size_t)(module - symbol) + (module[2] == '_'));
}

static char *mangled_base(const char *symbol)
{
	return g_str_has_prefix(symbol, "_ZN") ? itanium_base(symbol) : classic_base(symbol);
}

char *nim_base_name(const char *symbol)
{
	char *base = mangled_base(symbol);
	return base ? base : g_strdup(symbol);
}

static const struct {
	const char *word;
	char sign;
} signs[] = {
        {"amp", '&'},    {"at", '@'},    {"backslash", '\\'}, {"bar", '|'},   {"colon", ':'},
        {"dollar", '$'}, {"dot", '.'},   {"emark", '!'},      {"eq", '='},    {"gt", '>'},
        {"lt", '<'},     {"minus", '-'}, {"percent", '%'},    {"plus", '+'},  {"qmark", '?'},
        {"roof", '^'},   {"slash", '/'}, {"star", '*'},       {"tilde", '~'},
};

/* If a sign is spelt out at `at`, appends the sign and returns the length of its spelling. */
static size_t take_sign(const char *at, GString *name)
{
	if (at[0] == 'X' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
		g_string_append_c(name, (char)(g_ascii_xdigit_value(at[1]) * 16 +
		                               g_ascii_xdigit_value(at[2])));
		return 3;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (g_str_has_prefix(at, signs[i].word)) {
			g_string_append_c(name, signs[i].sign);
			return strlen(signs[i].word);
		}
	return 0;
}

/* A name that has signs ends in an underscore. It is an operator, or a setter such as `len=`. */
char *nim_unmangle(const char *symbol)
{
	g_autofree char *base = mangled_base(symbol);
	if (!base || !g_str_has_suffix(base, "_"))
		return g_steal_pointer(&base);
	base[strlen(base) - 1] = '\0';
	GString *name = g_string_new(NULL);
	for (const char *at = base; *at;) {
		bool may_be_sign = *at == 'X' || !name->len ||
		                   !g_ascii_isalnum(name->str[name->len - 1]) ||
		                   strcmp(at, "eq") == 0;
		size_t length = may_be_sign ? take_sign(at, name) : 0;
		if (!length)
			g_string_append_c(name, *at);
		at += MAX(length, 1);
	}
	return g_string_free(name, FALSE);
}

char *nim_type_name(const char *name)
{
	static const char *const rules[][2] = {
	        {"^anon ref object from (?:.*/)?(.+)\\((\\d+), \\d+\\)$", "ref object at \\1@\\2"},
	        {"^ref (?=[A-Z])", ""},
	        {"(?<=[[(, ])[A-Za-z_]\\w*\\.(?=[A-Za-z_])(?!nim@)", ""},
	        {"(?<=\\.nim)@(?=\\d+$)", ":"},
	};
	static GRegex *patterns[G_N_ELEMENTS(rules)];
	char *result = g_strdup(name);
	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
		if (!patterns[i])
			patterns[i] = g_regex_new(rules[i][0], G_REGEX_RAW, 0, NULL);
		g_autofree char *before = result;
		result = g_regex_replace(patterns[i], before, -1, 0, rules[i][1], 0, NULL);
	}
	return result;
}

/* Nim writes the C of net/util.nim to @mnet@sutil.nim.c. */
static char *module_of_c_file(const char *c_file)
{
	GString *path = g_string_new(basename(c_file));
	g_string_replace(path, "@s", "/", 0);
	g_string_replace(path, "../", "", 0);
	if (g_str_has_suffix(path->str, ".c"))
		g_string_truncate(path, path->len - strlen(".c"));
	if (path->len > 2 && *path->str == '@')
		g_string_erase(path, 0, 2);
	return g_string_free(path, FALSE);
}

/* The variable's name ends in a hash of the type, so it is the same wherever the type is used. */
char *nim_type_mark(const char *name, const char *variable, const char *c_file)
{
	static GRegex *declared_type;
	if (!declared_type)
		declared_type = g_regex_new("\\b(?:(?!system\\.)(\\w+)\\.)?(?<!system\\.)[A-Z]",
		                            G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (g_str_has_prefix(name, "anon ") || !g_regex_match(declared_type, name, 0, &match))
		return NULL;
	g_autofree char *module = g_match_info_fetch(match, 1);
	g_autofree char *path =
	        module && *module ? g_strconcat(module, ".nim", NULL) : module_of_c_file(c_file);
	g_autofree char *where = g_strconcat(path, " ", name, NULL);
	return g_strdup_printf(SOURCE_MARK_FORMAT, source_mark_checksum(where, strlen(where)),
	                       source_mark_checksum(variable, strlen(variable)), 0U, path);
}
