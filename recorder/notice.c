#include "notice.h"

static void (*current_handler)(const char *message);

void notice_set_handler(void (*handler)(const char *message))
{
	current_handler = handler;
}

void notice(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (current_handler)
		current_handler(message);
}
