#include "example_text.h"

#include "languages/languages.h"
#include "text/text.h"

#include <inttypes.h>

enum {
	/* The objects that an example points to are shown too, this many pointers deep. */
	MOST_HOPS = 2,
	/* These limits are needed because a record in a damaged file can contain itself. */
	MOST_DEPTH = 16,
	MOST_VISITS = 1000,
	MOST_ELEMENTS = 6,
	/* A shorter text in memory without a type is more likely a number. */
	SHORTEST_UNTYPED_TEXT = 3,
};

struct writer {
	struct example *example;
	const struct walked *walked;
	const struct language *language;
	const struct piece *first;
	unsigned hops, depth, visits;
};

/* Some bytes of an object, with their declared shape. */
struct member {
	struct shape *shape;
	uint64_t address, size;
};

/* NOLINTBEGIN(misc-no-recursion): bounded by MOST_HOPS and MOST_DEPTH */
static bool append_member(struct writer *writer, struct member member);
static void append_object(struct writer *writer, const struct piece *piece);

static bool append_known_type(struct writer *writer, const char *type, uint64_t address)
{
	const struct language *language = writer->language;
	return (language->append_value && language->append_value(writer->example, type, address)) ||
	       language_cxx.append_value(writer->example, type, address);
}

static struct view view_of(const struct writer *writer, const struct piece *piece)
{
	return piece->node == NO_NODE ? (struct view){0}
	                              : walked_arrival(writer->walked, piece->node)->view;
}

static bool has_layout(struct view view)
{
	return view.shape && view.shape->kind != SHAPE_NUMBER;
}

/* A text is shown however many hops away it is. */
static bool append_text_at(struct writer *writer, uint64_t address, unsigned least)
{
	const struct piece *piece = example_piece(writer->example, address);
	if (!piece)
		return false;
	const bool is_start = address == piece->address;
	return (is_start && append_known_type(writer, piece->type, address)) ||
	       (!(is_start && has_layout(view_of(writer, piece))) &&
	        example_append_if_text(writer->example, address, UINT64_MAX, least));
}

/* Returns false for a pointer that adds nothing, such as the link to the next of a list. */
static bool append_pointer(struct writer *writer, struct member member)
{
	const uint64_t address = example_word(writer->example, member.address, 0);
	const struct piece *piece = example_piece(writer->example, address);
	const struct shape *target = shape_found(member.shape->inner),
	                   *own = view_of(writer, writer->first).shape;
	if (!address || (target && target->name && own && g_strcmp0(target->name, own->name) == 0))
		return false;
	if (append_text_at(writer, address,
	                   target && target->kind == SHAPE_NUMBER ? 1 : SHORTEST_UNTYPED_TEXT))
		return true;
	if (writer->hops == MOST_HOPS ||
	    (piece && (piece->address != address || piece->node == NO_NODE ||
	               (piece->type && piece->type == writer->first->type))))
		return false;
	if (!piece) {
		example_append_missing(writer->example);
		return true;
	}
	const size_t start = writer->example->text->len;
	writer->hops++;
	append_object(writer, piece);
	writer->hops--;
	return strcmp(writer->example->text->str + start, "{}") != 0;
}

/* A word of unknown type is a small number, the text that it points to, or else its bits. */
static bool append_word(struct writer *writer, uint64_t address)
{
	enum { SMALL = 1 << 22 };
	GString *text = writer->example->text;
	int64_t word;
	if (!example_read(writer->example, address, &word, sizeof word))
		return false;
	if (word > -SMALL && word < SMALL)
		g_string_append_printf(text, "%" PRId64, word);
	else if (!append_text_at(writer, (uint64_t)word, SHORTEST_UNTYPED_TEXT))
		g_string_append_printf(text, "%#" PRIx64, (uint64_t)word);
	return true;
}

/* The bytes are in the machine's order, which is little-endian wherever gclife runs. */
static bool append_number(struct writer *writer, struct member member)
{
	struct example *example = writer->example;
	const enum number_form form = member.shape->number_form;
	union {
		uint64_t bits;
		float single;
		double real;
	} number = {0};
	if (!member.size || member.size > sizeof number ||
	    !example_read(example, member.address, &number, member.size))
		return false;
	const unsigned unused = 64 - 8 * (unsigned)member.size;
	if (form == NUMBER_FLOATING && member.size == sizeof number.single)
		example_append_float(example, (double)number.single, true);
	else if (form == NUMBER_FLOATING && member.size == sizeof number.real)
		example_append_float(example, number.real, false);
	else if (form == NUMBER_SIGNED)
		g_string_append_printf(example->text, "%" PRId64,
		                       (int64_t)(number.bits << unused) >> unused);
	else if (form == NUMBER_UNSIGNED)
		g_string_append_printf(example->text, "%" PRIu64, number.bits);
	else
		g_string_append_printf(example->text, "%#" PRIx64, number.bits);
	return true;
}

/* Appends a list of the elements that have something to show. A null shape stands for words. */
static bool append_elements(struct writer *writer, struct member array, uint64_t stride)
{
	GString *text = writer->example->text;
	const size_t start = g_string_append_c(text, '[')->len;
	uint64_t at = 0;
	for (unsigned shown = 0; stride <= array.size - at && shown < MOST_ELEMENTS &&
	                         !example_is_full(writer->example) &&
	                         example_read(writer->example, array.address + at, &(char){0}, 1);
	     at += stride) {
		const size_t before = text->len;
		g_string_append(text, before > start ? ", " : "");
		if (append_member(writer, (struct member){array.shape, array.address + at, stride}))
			shown++;
		else
			g_string_truncate(text, before);
	}
	const bool has_elements = text->len > start;
	g_string_append(text, stride > array.size - at ? "]" : has_elements ? ", ...]" : "...]");
	return has_elements;
}

/* An array of bytes that is no text may be raw storage, as in the nodes of C++'s containers. */
static bool append_array(struct writer *writer, struct member array)
{
	const uint64_t stride = array.shape->size;
	struct shape *element = shape_found(array.shape->inner);
	if (stride == 1 && array.size % HEAP_WORD == 0 &&
	    example_piece(writer->example, example_word(writer->example, array.address, 0)))
		return append_elements(writer, (struct member){NULL, array.address, array.size},
		                       HEAP_WORD);
	if (stride == 1 && example_append_if_text(writer->example, array.address, array.size, 0))
		return true;
	return stride &&
	       append_elements(writer, (struct member){element, array.address, array.size}, stride);
}

static bool overlap(const struct field *a, const struct field *b)
{
	return *a->name && *b->name && a->offset < b->offset + b->size &&
	       b->offset < a->offset + a->size;
}

/*
 * Appends a field's name. Nothing says which member of a union is in use. So the first one gets the
 * names of all and loses its shape, and this function returns false for the others.
 */
static bool append_name(GString *text, const GArray *fields, const struct field *field,
                        struct member *member)
{
	FOR_EACH_ITEM (const struct field, other, fields) {
		if (other != field && !overlap(field, other))
			continue;
		if (other < field)
			return false;
		if (other != field)
			*member = (struct member){NULL, member->address,
			                          MAX(member->size, other->size)};
		text_append_name(g_string_append(text, other == field ? "" : "|"), other->name);
	}
	g_string_append(text, *field->name ? "=" : "");
	return true;
}

static void append_fields(struct writer *writer, struct member record, size_t start);

/* The fields of a member without a name, such as a base class, count as its owner's. */
static bool append_field(struct writer *writer, struct member record, const struct field *field,
                         size_t start)
{
	GString *text = writer->example->text;
	const GArray *fields = record.shape->fields;
	struct member member = {shape_found(field->shape), record.address + field->offset,
	                        field->size};
	if (field->offset >= record.size || g_str_has_prefix(field->name, "_vptr"))
		return false;
	/* An array at the end of a record may go on to the end of the object. */
	if (field + 1 == (const struct field *)(void *)fields->data + fields->len && member.shape &&
	    member.shape->kind == SHAPE_ARRAY && record.size > record.shape->size)
		member.size = record.size - field->offset;
	if (!*field->name && member.shape && member.shape->fields && !member.shape->name) {
		append_fields(writer, member, start);
		return true;
	}
	g_string_append(text, text->len > start ? ", " : "");
	return append_name(text, fields, field, &member) && append_member(writer, member);
}

static void append_fields(struct writer *writer, struct member record, size_t start)
{
	GString *text = writer->example->text;
	if (writer->depth == MOST_DEPTH || ++writer->visits > MOST_VISITS)
		return;
	writer->depth++;
	FOR_EACH_ITEM (const struct field, field, record.shape->fields) {
		const size_t before = text->len;
		const bool is_cut = example_is_full(writer->example) ||
		                    (field->size && field->offset < record.size &&
		                     !example_read(writer->example, record.address + field->offset,
		                                   &(char){0}, 1));
		if (!is_cut && append_field(writer, record, field, start))
			continue;
		const bool ends_here = is_cut || example_is_full(writer->example);
		g_string_truncate(text, before);
		if (ends_here && !g_str_has_suffix(text->str, ", ..."))
			g_string_append(text, before > start ? ", ..." : "...");
		if (ends_here)
			break;
	}
	writer->depth--;
}

/* A record that only wraps one unnamed member is shown as that member. */
static bool append_record(struct writer *writer, struct member record)
{
	GString *text = writer->example->text;
	const GArray *fields = record.shape->fields;
	const bool is_wrapper = fields->len == 1 && !*g_array_index(fields, struct field, 0).name;
	if (record.shape->name && append_known_type(writer, record.shape->name, record.address))
		return true;
	const size_t start = g_string_append(text, is_wrapper ? "" : "{")->len;
	append_fields(writer, record, start);
	const bool has_fields = text->len > start;
	g_string_append(text, is_wrapper ? "" : "}");
	return has_fields;
}

/* Returns false if there was nothing to show. The caller then removes what was appended. */
static bool append_member(struct writer *writer, struct member member)
{
	if (writer->depth == MOST_DEPTH || ++writer->visits > MOST_VISITS)
		return false;
	writer->depth++;
	const enum shape_kind kind = member.shape ? member.shape->kind : SHAPE_DEFERRED;
	const bool has_shown = kind == SHAPE_NUMBER    ? append_number(writer, member)
	                       : kind == SHAPE_POINTER ? append_pointer(writer, member)
	                       : kind == SHAPE_ARRAY   ? append_array(writer, member)
	                       : kind == SHAPE_RECORD  ? append_record(writer, member)
	                       : member.size == HEAP_WORD
	                               ? append_word(writer, member.address)
	                               : append_elements(writer, member, HEAP_WORD);
	writer->depth--;
	return has_shown;
}

/* A table from an older gclife does not give the size of a number. */
static void append_numbers(struct writer *writer, struct member object)
{
	const uint64_t stride = object.shape->size;
	if (stride <= 1 && example_append_if_text(writer->example, object.address, UINT64_MAX, 1))
		return;
	if (stride == object.size)
		append_number(writer, object);
	else
		append_elements(
		        writer,
		        (struct member){stride ? object.shape : NULL, object.address, object.size},
		        stride ? stride : HEAP_WORD);
}

/* An object may be larger than the record that a pointer declares, as a derived class is. */
static void append_rest(struct writer *writer, struct member object)
{
	const GArray *fields = object.shape->fields;
	const struct shape *last =
	        fields->len
	                ? shape_found(g_array_index(fields, struct field, fields->len - 1).shape)
	                : NULL;
	const uint64_t known = (object.shape->size + HEAP_WORD - 1) / HEAP_WORD * HEAP_WORD;
	if ((last && last->kind == SHAPE_ARRAY) || known >= object.size ||
	    example_is_full(writer->example) ||
	    !(example_word(writer->example, object.address + known, 0) |
	      example_word(writer->example, object.address + known, 1)))
		return;
	g_string_append(writer->example->text, " + ");
	append_elements(writer, (struct member){NULL, object.address + known, object.size - known},
	                HEAP_WORD);
}

static void append_object(struct writer *writer, const struct piece *piece)
{
	GString *text = writer->example->text;
	const size_t start = text->len;
	const struct view view = view_of(writer, piece);
	const struct member object = {view.shape, piece->address, piece->size};
	if (append_known_type(writer, piece->type, piece->address))
		return;
	if (view.shape && view.shape->kind == SHAPE_NUMBER)
		append_numbers(writer, object);
	else if (view.shape && view.is_array)
		append_elements(writer, object, MAX(shape_stride(view.shape), 1));
	else if (view.shape || !example_append_if_text(writer->example, piece->address, UINT64_MAX,
	                                               SHORTEST_UNTYPED_TEXT))
		append_member(writer, object);
	if (text->len == start)
		g_string_append(text, "{}");
	if (view.shape && view.shape->fields && !view.is_array && !writer->hops)
		append_rest(writer, object);
}
/* NOLINTEND(misc-no-recursion) */

void example_text_append(struct example *example, const struct piece *piece,
                         const struct walked *walked, const struct language *language)
{
	append_object(&(struct writer){example, walked, language, piece, .hops = 0}, piece);
}
