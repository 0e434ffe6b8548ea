#include "calls.h"

#include "call_stack.h"
#include "symbols/symbols.h"

static void node_free(void *data)
{
	struct call_node *node = data;
	g_clear_pointer(&node->children, g_hash_table_unref);
	g_free(node);
}

static char *leave_mangled(G_GNUC_UNUSED const char *language, G_GNUC_UNUSED const char *symbol)
{
	return NULL;
}

static void call_book_free(struct call_book *book)
{
	g_hash_table_unref(book->functions);
	g_ptr_array_unref(book->nodes);
	g_clear_pointer(&book->counters, g_ptr_array_unref);
	symbols_free(book->symbols);
	g_free(book);
}

struct call_book *model_call_book(struct model *model)
{
	if (model->call_book)
		return model->call_book;
	struct call_book *book = model->call_book = g_new0(struct call_book, 1);
	model->free_call_book = call_book_free;
	book->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	book->nodes = g_ptr_array_new_with_free_func(node_free);
	book->symbols = symbols_new(model, model->interests.unmangle ? model->interests.unmangle
	                                                             : leave_mangled);
	node_new(book, NULL);
	return book;
}

static void thread_free(void *data)
{
	struct call_thread *thread = data;
	g_hash_table_unref(thread->figures);
	g_array_unref(thread->stack);
	g_free(thread);
}

static void calls_free(struct calls *calls)
{
	g_hash_table_unref(calls->functions);
	g_hash_table_unref(calls->threads);
	g_array_unref(calls->patterns);
	g_free(calls);
}

struct calls *process_calls(struct process *process)
{
	if (process->calls)
		return process->calls;
	struct calls *calls = process->calls = g_new0(struct calls, 1);
	process->free_calls = calls_free;
	calls->functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	calls->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
	calls->patterns = g_array_new(FALSE, FALSE, sizeof(struct traced_pattern));
	return calls;
}

struct call_thread *calls_thread(struct process *process, uint32_t id)
{
	GHashTable *threads = process_calls(process)->threads;
	struct call_thread *thread = g_hash_table_lookup(threads, GUINT_TO_POINTER(id));
	if (thread)
		return thread;
	struct call_book *book = model_call_book(process->model);
	thread = g_new(struct call_thread, 1);
	*thread = (struct call_thread){.process = process,
	                               .id = id,
	                               .figures = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	                               .root = process->model->interests.call_threads
	                                               ? node_new(book, NULL)
	                                               : book->nodes->pdata[0],
	                               .stack = call_stack_new()};
	g_hash_table_insert(threads, GUINT_TO_POINTER(id), thread);
	return thread;
}
