/* Each type is passed with an expression of that type, from which the C compiler takes sizes. */
#include "shape_writer.h"

#include "parse/c_declarations.h"
#include "parse/c_outline.h"

enum { MAX_DEPTH = 32 };

struct noted {
	const char *name, *place, *c_type;
	enum extent extent;
};

struct waiting {
	const struct outline_type *record;
	const char *spelling;
};

struct writer {
	const struct shape_rules *rules;
	struct gclife_emitter *emitter;
	struct outline outline;
	GString *rows, *texts;
	unsigned row_count, text_bytes;
	GHashTable *text_offsets;
	GArray *waiting;   /* records whose fields are still to be written */
	GHashTable *used;  /* the identifiers that occur in function bodies */
	GHashTable *local; /* the type names that some function defines locally */
};

void shapes_note(struct unit *unit, const char *name, const char *place, const char *c_type,
                 enum extent extent)
{
	GStringChunk *texts = unit->tokens.texts;
	const struct noted noted = {g_string_chunk_insert_const(texts, name),
	                            g_string_chunk_insert_const(texts, place),
	                            g_string_chunk_insert_const(texts, c_type), extent};
	if (!unit->noted_types)
		unit->noted_types = g_array_new(FALSE, FALSE, sizeof noted);
	g_array_append_val(unit->noted_types, noted);
}

bool shapes_is_outside_system(const struct token *name)
{
	return !name->marker->is_system;
}

static unsigned text_offset(struct writer *writer, const char *text)
{
	void *known;
	if (g_hash_table_lookup_extended(writer->text_offsets, text, NULL, &known))
		return GPOINTER_TO_UINT(known);
	const unsigned offset = writer->text_bytes;
	g_hash_table_insert(writer->text_offsets, (void *)text, GUINT_TO_POINTER(offset));
	g_string_append_printf(writer->texts, "%s \"\\0\"\n",
	                       gclife_emit_string(writer->emitter, text));
	writer->text_bytes += (unsigned)strlen(text) + 1;
	return offset;
}

/* Appends a row, given the members of a struct shape_row, and returns its number. */
G_GNUC_PRINTF(2, 3) static unsigned add_row(struct writer *writer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_string_append_vprintf(g_string_append_c(writer->rows, '{'), format, arguments);
	va_end(arguments);
	g_string_append(writer->rows, "},\n");
	return writer->row_count++;
}

/* In __builtin_classify_type, 1 to 4 are integers, 5 is a pointer or array, and 8 is floating. */
static unsigned add_foreign(struct writer *writer, const char *value)
{
	g_autofree char *class = g_strdup_printf("__builtin_classify_type(%s)", value);
	return add_row(writer,
	               "(%s >= 1 && %s <= 4) || %s == 8 ? %d : %s == 5 && sizeof(%s) == "
	               "sizeof(void *) ? %d : %d, 0, 0, %s == 8 ? %d : __extension__ _Generic(%s, "
	               "unsigned char: 1, unsigned short: 1, unsigned: 1, unsigned long: 1, "
	               "unsigned long long: 1, default: 0) ? %d : %d",
	               class, class, class, ROW_NUMBER, class, value, ROW_POINTER, ROW_UNKNOWN,
	               class, NUMBER_FLOATING, value, NUMBER_UNSIGNED, NUMBER_SIGNED);
}

static unsigned add_record(struct writer *writer, const struct outline_type *record,
                           const char *value)
{
	const unsigned name = text_offset(writer, record->name ? record->name : "");
	if (!record->members)
		return add_row(writer, "%d, %u", ROW_ELSEWHERE, name);
	const struct waiting waiting = {
	        record,
	        record->tag ? record->tag : emit_keep(writer->emitter, "__typeof__(%s)", value)};
	g_array_append_val(writer->waiting, waiting);
	return add_row(writer, "%d, %u, 0, 0, (unsigned)sizeof(%s)", ROW_RECORD, name,
	               waiting.spelling);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static unsigned row_of(struct writer *writer, struct outline_type *type, const char *value,
                       int depth)
{
	if (type->row || type->form == FORM_OPAQUE || depth == MAX_DEPTH)
		return type->row;
	if (type->form == FORM_NUMBER)
		return type->row =
		               add_row(writer, "%d, 0, 0, %d, %s%s", ROW_NUMBER, type->number_form,
		                       type->number_form ? "(unsigned)sizeof " : "0",
		                       type->number_form ? value : "");
	if (type->form == FORM_FOREIGN)
		return type->row = add_foreign(writer, value);
	if (type->form == FORM_RECORD)
		return type->row = add_record(writer, type, value);
	const char *element = emit_keep(writer->emitter, "(*%s)", value);
	/* A pointer's target may be incomplete, and then sizeof would not compile. */
	const unsigned inner = type->form == FORM_POINTER && type->inner->form == FORM_FOREIGN
	                               ? 0
	                               : row_of(writer, type->inner, element, depth + 1);
	return type->row = type->form == FORM_POINTER
	                           ? add_row(writer, "%d, 0, 0, 0, 0, %u", ROW_POINTER, inner)
	                           : add_row(writer, "%d, 0, 0, 0, (unsigned)sizeof%s, %u",
	                                     ROW_ARRAY, element, inner);
}

/* A final array may be flexible, even if a macro seems to give it a length. */
static void add_field(struct writer *writer, struct waiting owner, const struct declared *member,
                      bool is_last)
{
	const char *name = member->name->text;
	g_autofree char *value = g_strdup_printf("((%s *)0)->%s", owner.spelling, name),
	                *offset =
	                        g_strdup_printf("__builtin_offsetof(%s, %s)", owner.spelling, name),
	                *size = member->type->form == FORM_ARRAY &&
	                                        (is_last || member->type->is_open)
	                                ? g_strdup_printf("(sizeof(%s) - %s)", owner.spelling,
	                                                  offset)
	                                : g_strdup_printf("sizeof(%s)", value);
	if (writer->rules->field_name)
		name = writer->rules->field_name(owner.record->name ? owner.record->name : "",
		                                 name);
	const unsigned shape = row_of(writer, member->type, value, 0);
	add_row(writer, "%d, %u, %u, (unsigned)%s, (unsigned)%s, %u", ROW_FIELD,
	        text_offset(writer, name), owner.record->row, offset, size, shape);
}

static void add_fields(struct writer *writer)
{
	for (unsigned i = 0; i < writer->waiting->len; i++) {
		const struct waiting owner = g_array_index(writer->waiting, struct waiting, i);
		const GArray *members = owner.record->members;
		for (unsigned j = 0; j < members->len; j++)
			add_field(writer, owner, &g_array_index(members, struct declared, j),
			          j + 1 == members->len);
	}
}

static bool has_size(const struct declared *variable)
{
	const struct outline_type *type = variable->type;
	if (type->form == FORM_ARRAY)
		return !type->is_open || variable->is_initialised;
	return type->form == FORM_RECORD    ? type->members != NULL
	       : type->form == FORM_FOREIGN ? !variable->is_extern
	                                    : type->form != FORM_OPAQUE;
}

/*
 * An extern variable counts if it is used here, because the file that defines it may have no table.
 */
static void add_variable(struct writer *writer, const struct declared *variable)
{
	const char *name = variable->name->text;
	if (!has_size(variable) ||
	    (variable->is_extern && !g_hash_table_contains(writer->used, name)) ||
	    !writer->rules->is_own_variable(variable->name))
		return;
	const unsigned shape = row_of(writer, variable->type, name, 0);
	add_row(writer, "%d, %u, 0, 0, (unsigned)sizeof %s, %u", ROW_VARIABLE,
	        text_offset(writer, name), name, shape);
}

static bool is_local(const struct writer *writer, const char *c_type)
{
	g_auto(GStrv) words = g_strsplit(c_type, " ", 0);
	for (char **word = words; *word; word++)
		if (g_hash_table_contains(writer->local, *word))
			return true;
	return false;
}

static void add_type(struct writer *writer, const struct noted *noted)
{
	struct outline_type *type = outline_type_spelt(&writer->outline, noted->c_type);
	if (!type || type->form == FORM_FOREIGN || is_local(writer, noted->c_type))
		return;
	const unsigned shape =
	        row_of(writer, type, emit_keep(writer->emitter, "(*(%s *)0)", noted->c_type), 0);
	add_row(writer, "%d, %u, %u, %d, 0, %u", ROW_TYPE, text_offset(writer, noted->name),
	        text_offset(writer, noted->place), noted->extent, shape);
}

static void read_functions(struct writer *writer, const struct unit *unit)
{
	FOR_EACH_FUNCTION (function, unit) {
		bool has_typedef = false;
		FOR_EACH_INSIDE (token, function->body) {
			if (token->kind != TOKEN_WORD ||
			    token_is_any(token, TEXTS("struct", "union", "enum")))
				continue;
			has_typedef |= token_is(token, "typedef");
			g_hash_table_add(writer->used, (void *)token->text);
			if (token_is(token + 1, "{") ||
			    (has_typedef && c_declared_at(token).is_typedef))
				g_hash_table_add(writer->local, (void *)token->text);
		}
	}
}

/* The table is constant, so libgc does not scan it. `retain` protects it from --gc-sections. */
static void append_table(GString *text, const struct writer *writer)
{
	const unsigned padded = (writer->text_bytes + 4) / 4 * 4;
	g_string_append_printf(
	        text,
	        "static const struct { unsigned gclife_head[3], gclife_rows[%u][%zu]; char "
	        "gclife_texts[%u]; }\ngclife_shapes_of_file __attribute__((__used__, __retain__, "
	        "__aligned__(4), __section__(\"" SHAPE_SECTION
	        "\"))) =\n{{%d, %u, %u}, {\n%s},\n%s};\n",
	        writer->row_count, sizeof(struct shape_row) / sizeof(uint32_t), padded, SHAPE_MAGIC,
	        writer->row_count, padded, writer->rows->str, writer->texts->str);
}

void shapes_append(GString *text, const struct unit *unit, const struct shape_rules *rules)
{
	g_autoptr(GString) rows = g_string_new(NULL), texts = g_string_new(NULL);
	g_autoptr(GHashTable) offsets = g_hash_table_new(g_str_hash, g_str_equal),
	                      used = g_hash_table_new(NULL, NULL),
	                      local = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(struct waiting));
	struct writer writer = {rules, unit->emitter, outline_read(&unit->tokens, unit->functions),
	                        rows,  texts,         0,
	                        0,     offsets,       waiting,
	                        used,  local};
	text_offset(&writer, "");
	add_row(&writer, "%d", ROW_UNKNOWN);
	read_functions(&writer, unit);
	for (unsigned i = 0; i < writer.outline.variables->len; i++)
		add_variable(&writer, &g_array_index(writer.outline.variables, struct declared, i));
	for (unsigned i = 0; unit->noted_types && i < unit->noted_types->len; i++)
		add_type(&writer, &g_array_index(unit->noted_types, struct noted, i));
	add_fields(&writer);
	if (writer.row_count > 1)
		append_table(text, &writer);
	outline_clear(&writer.outline);
}
