#include "repeats.h"

#include "finder.h"

enum { MOST_HOSTS_NAMED = 5 };

static int by_name(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static void add_host(struct finding *finding, const char *host)
{
	if (!finding->hosts)
		finding->hosts = g_ptr_array_new();
	if (*host && !g_ptr_array_find(finding->hosts, host, NULL))
		g_ptr_array_add(finding->hosts, (void *)host);
}

static void name_other_hosts(struct finding *finding)
{
	g_autoptr(GPtrArray) others = g_ptr_array_copy(finding->hosts, NULL, NULL);
	g_ptr_array_remove(others, (void *)finding->host);
	if (!others->len)
		return;
	GString *text = g_string_new(finding->sentence);
	g_string_append_printf(text, " The same is found on %u more host%s: ", others->len,
	                       text_plural(others->len));
	for (unsigned i = 0; i < MIN(others->len, MOST_HOSTS_NAMED); i++)
		g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)others->pdata[i]);
	g_string_append(text, others->len > MOST_HOSTS_NAMED ? " and others." : ".");
	g_free(finding->sentence);
	finding->sentence = g_string_free(text, FALSE);
}

void repeats_merge(struct report *report)
{
	g_autoptr(GPtrArray) all = report->findings;
	g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	report->findings = g_ptr_array_new_with_free_func(finding_free);
	FOR_EACH (struct finding, finding, all) {
		g_autofree char *key =
		        g_strconcat(finding_kind_names[finding->kind], " ", finding->name, NULL);
		struct finding *first = g_hash_table_lookup(kept, key);
		add_host(first ? first : finding, finding->host);
		if (first) {
			finding_free(finding);
			continue;
		}
		g_hash_table_insert(kept, g_steal_pointer(&key), finding);
		g_ptr_array_add(report->findings, finding);
	}
	FOR_EACH (struct finding, finding, report->findings) {
		g_ptr_array_sort(finding->hosts, by_name);
		name_other_hosts(finding);
	}
}
