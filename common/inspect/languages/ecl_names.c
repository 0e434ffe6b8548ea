/* Reads the names of ECL's symbols, functions and files. */
#include "ecl.h"
#include "source_file.h"

/* Releases differ in these offsets, so each field is known by its type. */
enum { FIRST_SYMBOL_NAME = 4, LAST_SYMBOL_NAME = 7, FIRST_FILE = 7, LAST_FILE = 9 };

enum { PATH_DIRECTORY = 3, PATH_NAME, PATH_TYPE, MOST_FOLDERS = 60 };

static bool is_string(unsigned type)
{
	return type == ECL_STRING || type == ECL_BASE_STRING;
}

const char *ecl_string(const struct reader *reader, uintptr_t string)
{
	const unsigned type = ecl_type_at(reader, string);
	return is_string(type) ? reader_name(reader, reader_word(reader, string, ECL_STRING_TEXT),
	                                     reader_word(reader, string, ECL_STRING_LENGTH),
	                                     type == ECL_STRING ? sizeof(uint32_t) : 1)
	                       : NULL;
}

long ecl_name_offset(const struct reader *reader, uintptr_t symbol)
{
	if (ecl_type_at(reader, symbol) != ECL_SYMBOL)
		return 0;
	for (long i = FIRST_SYMBOL_NAME; i <= LAST_SYMBOL_NAME; i++)
		if (is_string(ecl_type_at(reader, reader_word(reader, symbol, i))))
			return i;
	return 0;
}

const char *ecl_symbol_name(const struct reader *reader, uintptr_t symbol)
{
	const long offset = ecl_name_offset(reader, symbol);
	return offset ? ecl_string(reader, reader_word(reader, symbol, offset)) : NULL;
}

const char *ecl_function_name(const struct reader *reader, uintptr_t name)
{
	if (!ecl_is_cons(name))
		return ecl_symbol_name(reader, name);
	const char *first = ecl_symbol_name(reader, ecl_car(reader, name)),
	           *second = ecl_symbol_name(reader, ecl_car(reader, ecl_cdr(reader, name)));
	return first && second ? READER_JOIN(reader, "(", first, " ", second, ")") : NULL;
}

/* The parts of a path are base strings with the bytes of the file's name, or else wide strings. */
static const char *part_of_path(const struct reader *reader, uintptr_t string)
{
	if (ecl_type_at(reader, string) == ECL_BASE_STRING)
		return reader_name(reader, reader_word(reader, string, ECL_STRING_TEXT),
		                   reader_word(reader, string, ECL_STRING_LENGTH), 0);
	return ecl_string(reader, string);
}

/* A pathname's directory is a list of :ABSOLUTE or :RELATIVE, and then of strings and :UP. */
const char *ecl_file_name(const struct reader *reader, uintptr_t file)
{
	if (ecl_type_at(reader, file) != ECL_PATHNAME)
		return part_of_path(reader, file);
	const char *parts[2 * MOST_FOLDERS + 4], **next = parts;
	uintptr_t folders = reader_word(reader, file, PATH_DIRECTORY);
	const char *start = ecl_symbol_name(reader, ecl_car(reader, folders));
	*next++ = start && strcmp(start, "ABSOLUTE") == 0 ? "/" : "";
	for (int i = 0; ecl_is_cons(folders = ecl_cdr(reader, folders)) && i < MOST_FOLDERS; i++) {
		const char *folder = part_of_path(reader, ecl_car(reader, folders));
		*next++ = folder ? folder : "..";
		*next++ = "/";
	}
	const char *name = part_of_path(reader, reader_word(reader, file, PATH_NAME)),
	           *type = part_of_path(reader, reader_word(reader, file, PATH_TYPE));
	*next++ = name;
	*next++ = type ? "." : NULL;
	*next++ = type;
	return name && !ecl_is_cons(folders) ? reader_join(reader, parts, (size_t)(next - parts))
	                                     : NULL;
}

/* ECL notes where it began to read a form. This skips the blanks and comments before the form. */
static size_t start_of_form(const struct target *target, const char *path, size_t size, size_t at)
{
	static char text[1 << 14];
	const size_t length = size - at < sizeof text ? size - at : sizeof text;
	size_t depth = 0; /* of #| |# */
	bool is_in_line_comment = false;
	if (target->read_file(target, path, at, text, length) != size)
		return size;
	for (size_t i = 0; i + 1 < length; i++) {
		if (is_in_line_comment) {
			is_in_line_comment = text[i] != '\n';
		} else if (memcmp(text + i, "#|", 2) == 0 ||
		           (depth && memcmp(text + i, "|#", 2) == 0)) {
			depth = text[i++] == '#' ? depth + 1 : depth - 1;
		} else if (!depth && (unsigned char)text[i] > ' ') {
			if (text[i] != ';')
				return at + i;
			is_in_line_comment = true;
		}
	}
	return size;
}

static uint32_t line_of_form(struct reader *reader, const char *path, uintptr_t position)
{
	const size_t size = source_file_size(reader, path), offset = position >> 2;
	if (size == TARGET_NO_FILE || (position & ECL_TAG_MASK) != ECL_TAG_FIXNUM || offset >= size)
		return 0;
	return source_file_line(reader, path, size,
	                        start_of_form(reader->target, path, size, offset));
}

/* ECL gives the name BYTECODES to the code of a top-level form. */
bool ecl_place_of_bytecodes(struct reader *reader, uintptr_t bytecodes, struct source_place *place)
{
	if (ecl_type_at(reader, bytecodes) != ECL_BYTECODES)
		return false;
	const char *name =
	        ecl_function_name(reader, reader_word(reader, bytecodes, ECL_BYTECODES_NAME));
	const bool is_top_level = name && strcmp(name, "BYTECODES") == 0;
	long word = FIRST_FILE;
	while (word <= LAST_FILE &&
	       !(place->file = ecl_file_name(reader, reader_word(reader, bytecodes, word))))
		word++;
	if (name && !is_top_level)
		place->function = name;
	else if (place->file)
		place->line =
		        line_of_form(reader, place->file, reader_word(reader, bytecodes, word + 1));
	else if (is_top_level)
		place->function = "(top level)";
	return true;
}
