#include "chart.h"

#include "text/text.h"

enum { HEIGHT = 10, LABEL_WIDTH = 8 };

/* The bottom line shows whatever is above zero. */
static bool reaches(double value, double top, int level)
{
	return level == 1 ? value > 0 : value >= top * (level - 0.5) / HEIGHT;
}

static void append_level(GString *text, const struct report *report, double top, int level)
{
	bool is_labelled = level == HEIGHT || level == HEIGHT / 2;
	g_string_append_printf(text, "%*s |", LABEL_WIDTH,
	                       is_labelled ? text_bytes(top * level / HEIGHT).text : "");
	for (const struct column *column = report->columns;
	     column < report->columns + REPORT_COLUMNS; column++)
		if (reaches(column->live, top, level))
			g_string_append_c(text, '#');
		else
			g_string_append_c(text,
			                  reaches(column->uncollected, top, level) ? '.' : ' ');
	while (text->str[text->len - 1] == ' ')
		g_string_truncate(text, text->len - 1);
	g_string_append_c(text, '\n');
}

void chart_append(GString *text, const struct report *report)
{
	double top = 0;
	for (unsigned i = 0; i < REPORT_COLUMNS; i++)
		top = MAX(top, report->columns[i].uncollected);
	if (top <= 0)
		return;
	g_string_append(
	        text,
	        "\nLive bytes over time (# live after the last collection, . allocated since)\n");
	for (int level = HEIGHT; level > 0; level--)
		append_level(text, report, top, level);
	g_autofree char *axis = g_strnfill(REPORT_COLUMNS, '-');
	g_string_append_printf(text, "%*s +%s\n%*s  0%*s\n", LABEL_WIDTH, "0", axis, LABEL_WIDTH,
	                       "", REPORT_COLUMNS - 1, text_time(report->duration).text);
}
