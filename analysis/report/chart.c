#include "chart.h"

#include "text/text.h"

enum { HEIGHT = 10, LABEL_WIDTH = 8, MARGIN = LABEL_WIDTH + 2 };

/* The bottom line shows whatever is above zero. */
static bool reaches(double value, double top, int level)
{
	return level == 1 ? value > 0 : value >= top * (level - 0.5) / HEIGHT;
}

/* Returns how many columns the chart has. A narrow terminal gets fewer than the report has. */
static unsigned chart_width(void)
{
	return text_width() ? MIN(text_width() - MARGIN, REPORT_COLUMNS) : REPORT_COLUMNS;
}

/* Returns the greatest figures among the report's columns that fall on one of the chart's. */
static struct column column_at(const struct report *report, unsigned place)
{
	struct column most = {0};
	for (unsigned i = place * REPORT_COLUMNS / chart_width();
	     i < (place + 1) * REPORT_COLUMNS / chart_width(); i++) {
		most.live = MAX(most.live, report->columns[i].live);
		most.uncollected = MAX(most.uncollected, report->columns[i].uncollected);
	}
	return most;
}

static void append_level(GString *text, const struct report *report, double top, int level)
{
	bool is_labelled = level == HEIGHT || level == HEIGHT / 2;
	g_string_append_printf(text, "%*s |", LABEL_WIDTH,
	                       is_labelled ? text_bytes(top * level / HEIGHT).text : "");
	for (unsigned place = 0; place < chart_width(); place++) {
		const struct column column = column_at(report, place);
		g_string_append_c(text, reaches(column.live, top, level)          ? '#'
		                        : reaches(column.uncollected, top, level) ? '.'
		                                                                  : ' ');
	}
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
	        "\nLive bytes over time (# found live, . not yet collected and may be garbage)\n");
	for (int level = HEIGHT; level > 0; level--)
		append_level(text, report, top, level);
	g_autofree char *axis = g_strnfill(chart_width(), '-');
	g_string_append_printf(text, "%*s +%s\n%*s  0%*s\n", LABEL_WIDTH, "0", axis, LABEL_WIDTH,
	                       "", (int)chart_width() - 1, text_time(report->duration).text);
}
