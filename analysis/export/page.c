#include "page.h"

#include "text/json.h"
#include "text/short_names.h"
#include "text/text.h"

enum { LONGEST_TEXT = 12 * 1000 }; /* characters */

#define PART(file) ".incbin \"" file "\"\n"
#define OURS(file) PART(PAGE_FOLDER "/" file)
#define LINE(text) ".ascii \"" text "\\n\"\n"

/* The page, in two strings: before its data, and after. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	"page_start:\n"
	OURS("page.html")
	LINE("<style>") OURS("page.css") LINE("</style>")
	LINE("<script type=text/plain id=chart-licence>") PART(CHART_JS_LICENCE) LINE("</script>")
	LINE("<script>") PART(CHART_JS) LINE("</script>")
	LINE("<script type=application/json id=data>")
	".byte 0\n"
	"page_end:\n"
	LINE("") LINE("</script>")
	LINE("<script>")
	OURS("data.js") OURS("selection.js") OURS("charts.js") OURS("flames.js") OURS("tables.js")
	OURS("holders.js") OURS("collector.js") OURS("memory.js")
	OURS("span.js") OURS("findings.js") OURS("main.js")
	LINE("</script>")
	".byte 0\n"
	".popsection");
/* clang-format on */
extern const char page_start[] __attribute__((visibility("hidden")));
extern const char page_end[] __attribute__((visibility("hidden")));

/* Escapes each '<', so that the data cannot end its script element or open a comment. */
static int append_escaped(const char *text, size_t size, void *out)
{
	const char *end = text + size;
	for (const char *bracket; (bracket = memchr(text, '<', (size_t)(end - text)));
	     text = bracket + 1) {
		text_append_json(out, text, (size_t)(bracket - text));
		g_string_append(out, "\\u003c");
	}
	text_append_json(out, text, (size_t)(end - text));
	return 0;
}

json_t *page_text(const char *whole)
{
	g_autofree char *text = name_simplified(whole);
	if (g_utf8_strlen(text, -1) <= LONGEST_TEXT)
		return json_string(text);
	return json_sprintf("%.*s...", (int)(g_utf8_offset_to_pointer(text, LONGEST_TEXT) - text),
	                    text);
}

void page_add_number(json_t *array, double value)
{
	json_array_append_new(array, json_integer(whole_number(value)));
}

bool page_append(json_t *list, json_t *item, size_t *budget)
{
	g_autoptr(GString) text = g_string_new(",");
	json_dump_callback(item, append_escaped, text, JSON_COMPACT | JSON_ENCODE_ANY);
	if (text->len > *budget) {
		json_decref(item);
		return false;
	}
	*budget -= text->len;
	return json_array_append_new(list, item) == 0;
}

void page_write(json_t *data, GString *out)
{
	g_string_append(out, page_start);
	json_dump_callback(data, append_escaped, out, JSON_COMPACT);
	g_string_append(out, page_end);
	json_decref(data);
}
