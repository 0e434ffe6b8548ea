#include "call_stack.h"

#include "gclife-trace.h"

GArray *call_stack_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct open_call));
}

static bool is_wanted(const struct traced_function *function)
{
	return function->kinds & GCLIFE_TRACE;
}

static void tell(const struct call_step *step)
{
	const struct call_observer *observer = &step->thread->process->model->interests.calls;
	if (observer->take && is_wanted(step->function))
		observer->take(observer->data, step);
}

static void enter(struct call_thread *thread, struct call_step *step)
{
	const unsigned index = thread->stack->len;
	g_array_set_size(thread->stack, index + 1);
	struct open_call *call = call_stack_at(thread, index);
	struct call_figures *figures = thread_figures(thread, step->function);
	step->depth = index ? call[-1].depth : 0;
	*call = (struct open_call){
	        step->function, figures,     index ? call[-1].node : thread->root,
	        step->caller,   step->depth, step->at,
	        {{0}}};
	const bool is_outermost = !figures->open++;
	if (!is_wanted(step->function))
		return;
	if (is_outermost)
		figures->node = node_child(thread->process->model->call_book, call->node,
		                           step->function->first);
	call->node = figures->node;
	call->depth++;
	call->node->traced.calls++;
	figures->traced.calls++;
	tell(step);
}

static uint64_t rise(uint64_t from, uint64_t to)
{
	return to - MIN(from, to);
}

/* Counts a finished call. Returns the cost to subtract from its caller's own cost. */
static struct cost book(const struct open_call *call, const struct cost *end)
{
	struct cost spent;
	for (size_t i = 0; i < COST_PARTS; i++) {
		spent.of[i] = rise(call->start.of[i], end->of[i]);
		const uint64_t own = rise(call->inner.of[i], spent.of[i]);
		const uint64_t total = call->figures->open ? 0 : spent.of[i];
		call->figures->traced.own.of[i] += own;
		call->figures->traced.total.of[i] += total;
		call->node->traced.own.of[i] += own;
		call->node->traced.total.of[i] += total;
	}
	return spent;
}

static void pop(struct call_thread *thread)
{
	const unsigned index = thread->stack->len - 1;
	struct open_call *call = call_stack_at(thread, index);
	call->figures->open--;
	const struct cost spent =
	        is_wanted(call->function) ? book(call, &thread->latest) : call->inner;
	for (size_t i = 0; index && i < COST_PARTS; i++)
		call[-1].inner.of[i] += spent.of[i];
	g_array_set_size(thread->stack, index);
}

static void leave(struct call_thread *thread, struct call_step *step)
{
	const struct open_call *call = call_stack_at(thread, thread->stack->len - 1);
	step->function = call->function;
	step->depth = call->depth - 1;
	call->figures->unwound += step->kind == STEP_UNWOUND && is_wanted(call->function);
	tell(step);
	pop(thread);
}

void call_stack_cut(struct call_thread *thread, unsigned index)
{
	while (thread->stack->len > index) {
		thread->process->calls->guessed_ends++;
		leave(thread, &(struct call_step){.kind = STEP_UNWOUND,
		                                  .thread = thread,
		                                  .at = thread->latest,
		                                  .values = ""});
	}
}

void call_stack_close(struct call_thread *thread)
{
	while (thread->stack->len)
		pop(thread);
}

/* Ends the calls above the function's latest call. Returns whether that call is now on top. */
static bool uncover(struct call_thread *thread, const struct traced_function *function)
{
	unsigned depth = thread->stack->len;
	if (!depth || !function || call_stack_at(thread, depth - 1)->function == function)
		return depth;
	if (!thread_figures(thread, function)->open)
		return false;
	while (call_stack_at(thread, depth - 1)->function->first != function->first)
		depth--;
	call_stack_cut(thread, depth);
	return true;
}

void call_stack_take(struct call_thread *thread, struct call_step *step)
{
	const bool has_entry = step->kind != STEP_ENTERED && uncover(thread, step->function);
	step->thread = thread;
	thread->latest = step->at;
	if (step->kind == STEP_ENTERED)
		enter(thread, step);
	else if (has_entry)
		leave(thread, step);
}
