#include "records.h"

#include "binding.h"
#include "graph.h"

/* clang-format off */
#define COPY_NUMBER(type, name, presence) to->name = from->name;
#define COPY_TEXT(name, presence) to->name = from->name;
#define COPY_WORDS(name, presence) set_bytes(record, &from->name, UINT32_MAX);
#define COPY_PACKET(name) set_bytes(record, &from->name, from->length);
#define CONVERTER(KIND, name, ...) \
	static void convert_##name(const struct event_values *values, struct record *record) \
	{ \
		G_GNUC_UNUSED const struct name##_event *from = &values->name; \
		G_GNUC_UNUSED struct name##_record *to = &record->name; \
		KIND##_FIELDS(COPY_NUMBER, COPY_TEXT, COPY_WORDS, COPY_PACKET, NO_FIELD) \
	}
#define KIND_ENTRY(KIND, name, ...) {RECORD_##KIND, EVENT_TYPE(name, NULL), convert_##name},
/* clang-format on */

static void set_bytes(struct record *record, const struct words *words, uint64_t length)
{
	record->bytes = words->items;
	record->length = (uint32_t)MIN(MIN(length, words->count * sizeof(uint64_t)), RECORD_BYTES);
}

GCLIFE_EVENTS(CONVERTER)

static const struct kind {
	enum record_kind kind;
	struct event_type type;
	void (*convert)(const struct event_values *values, struct record *record);
} kinds[] = {GCLIFE_EVENTS(KIND_ENTRY)};

struct known_class {
	const struct kind *kind;
	struct binding *binding; /* null if the events are passed over */
};

struct scan {
	bool (*is_wanted)(enum record_kind kind);
	record_taker *take;
	void *data;
	struct model *model;
	GHashTable *classes;
	GArray *words;
};

static void class_free(void *data)
{
	struct known_class *class = data;
	g_clear_pointer(&class->binding, binding_free);
	g_free(class);
}

static const struct known_class *class_of(struct scan *scan, const bt_event *source)
{
	const bt_event_class *key = bt_event_borrow_class_const(source);
	struct known_class *class = g_hash_table_lookup(scan->classes, key);
	if (class)
		return class;
	class = g_new0(struct known_class, 1);
	for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
		if (scan->is_wanted(kind->kind) &&
		    g_strcmp0(kind->type.name, bt_event_class_get_name(key)) == 0)
			*class = (struct known_class){
			        kind, binding_new(scan->model, &kind->type, source)};
	bt_event_class_get_ref(key);
	g_hash_table_insert(scan->classes, (void *)key, class);
	return class;
}

static void take_event(struct scan *scan, const bt_message *message)
{
	const bt_event *source = bt_message_event_borrow_event_const(message);
	const struct known_class *class = class_of(scan, source);
	if (!class->binding)
		return;
	struct event event = {0};
	struct record record = {.kind = class->kind->kind};
	int64_t time = 0;
	if (bt_clock_snapshot_get_ns_from_origin(
	            bt_message_event_borrow_default_clock_snapshot_const(message), &time))
		bt_current_thread_clear_error();
	binding_read(class->binding, source, scan->words, &event);
	class->kind->convert(&event.values, &record);
	scan->take(scan->data, event.values.process, (uint64_t)time, &record);
}

static bool take_batch(const bt_message *const *batch, uint64_t count, void *scan)
{
	for (uint64_t i = 0; i < count; i++)
		if (bt_message_get_type(batch[i]) == BT_MESSAGE_TYPE_EVENT)
			take_event(scan, batch[i]);
	return true;
}

static void scan_trace(struct scan *scan, char *trace)
{
	g_autoptr(GError) ignored = NULL;
	g_autoptr(GPtrArray) sources = g_ptr_array_new();
	g_ptr_array_add(sources, trace);
	graph_run(sources, take_batch, scan, &ignored);
	g_hash_table_remove_all(scan->classes);
}

void records_read(const char *folder, bool (*is_wanted)(enum record_kind kind), record_taker *take,
                  void *data)
{
	g_autoptr(GError) none = NULL;
	g_autoptr(GPtrArray) traces = traces_find((char *[]){(char *)folder, NULL}, &none);
	struct scan scan = {is_wanted,
	                    take,
	                    data,
	                    model_new(),
	                    binding_table_new(class_free),
	                    g_array_new(FALSE, FALSE, sizeof(uint64_t))};
	for (unsigned i = 0; traces && i < traces->len; i++)
		scan_trace(&scan, traces->pdata[i]);
	g_array_unref(scan.words);
	g_hash_table_unref(scan.classes);
	model_free(scan.model);
}
