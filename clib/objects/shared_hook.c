#include "shared_hook.h"

#include "base/lock.h"

static bool is_installed(const struct shared_hook *hook)
{
	return (*hook->get)() == hook->own;
}

void shared_hook_install(struct shared_hook *hook)
{
	any_function *present = (*hook->get)();
	if (present == hook->own)
		return;
	hook->program = present;
	(*hook->set)(hook->own);
}

void shared_hook_remove(const struct shared_hook *hook)
{
	if (is_installed(hook))
		(*hook->set)(hook->program);
}

void shared_hook_set_for_program(struct shared_hook *hook, any_function *function)
{
	HOLD(LOCK_CONTROL);
	if (is_installed(hook))
		hook->program = function;
	else
		(*hook->set)(function);
}

any_function *shared_hook_get_for_program(const struct shared_hook *hook)
{
	HOLD(LOCK_CONTROL);
	return is_installed(hook) ? hook->program : (*hook->get)();
}
