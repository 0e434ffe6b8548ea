#include "exit.h"

#include "base/process.h"
#include "fatal.h"
#include "fork.h"
#include "spare_stack.h"
#include "trace/output.h"

static void end_at_once(__attribute__((unused)) void *unused)
{
	fatal_give_way();
	ending_by_exit();
	fatal_give_way();
}

void exit_at_once(void)
{
	spare_stack_call(end_at_once, NULL);
}

void exit_normally(void)
{
	fork_notice();
	exit_at_once();
	/* This is a child that fork_notice() missed, because the kernel did not wipe its page. */
	if (output_is_open() && !process_is_own())
		output_stray_process();
}

struct exec exit_by_exec(bool (*is_promising)(const char *file), const char *file)
{
	fatal_give_way();
	const struct exec exec = ending_by_exec(is_promising, file);
	fatal_give_way();
	return exec;
}
