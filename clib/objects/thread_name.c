#include "thread_name.h"

#include "base/process.h"
#include "trace/output.h"

#include <errno.h>

/* A name is repeated this often, for a trace that loses its start and for `gclife top`. */
enum { REPEAT_NS = 500 * 1000 * 1000 };

void thread_name_update(struct thread_name *name, uint32_t thread, uint64_t now)
{
	char text[TASK_NAME_SIZE] = "";
	name->read_at = now;
	if (!process_is_sandboxed())
		task_name(thread, text);
	if (!*text)
		return;
	if (strncmp(text, program_invocation_short_name, sizeof text - 1) == 0)
		*text = '\0';
	if (strcmp(text, name->text) == 0 && (!*text || now - name->written_at < REPEAT_NS))
		return;
	memcpy(name->text, text, sizeof text);
	name->written_at = now;
	output_write(&RECORD(thread_name, .thread = thread, .name = text));
}
