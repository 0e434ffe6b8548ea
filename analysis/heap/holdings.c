/* Answers which types the holders have, and which holders have a type. */
#include "holders.h"

static GArray *amounts_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct amount));
}

struct amount holder_amount(const struct holder *holder, const char *type)
{
	if (!type)
		return (struct amount){holder->name, holder->objects, holder->bytes};
	struct amount sum = {holder->name, 0, 0};
	if (!holder->holdings)
		return sum;
	FOR_EACH_ITEM (const struct holding, holding, holder->holdings) {
		if (strcmp(holding->type, type) != 0 && strcmp(holding->site, type) != 0)
			continue;
		sum.objects += holding->objects;
		sum.bytes += holding->bytes;
	}
	return sum;
}

GPtrArray *holders_tops(const struct holders *holders)
{
	GPtrArray *tops = g_ptr_array_new();
	g_ptr_array_extend(tops, holders->roots, NULL, NULL);
	g_ptr_array_extend(tops, holders->shared, NULL, NULL);
	return tops;
}

GArray *holders_of_type(const struct holders *holders, const char *type)
{
	g_autoptr(GPtrArray) tops = holders_tops(holders);
	GArray *amounts = amounts_new();
	FOR_EACH (const struct holder, top, tops) {
		const struct amount amount = holder_amount(top, type);
		if (amount.objects)
			g_array_append_val(amounts, amount);
	}
	amounts_merge(amounts);
	return amounts;
}

GArray *holders_types(const struct holders *holders, bool by_site)
{
	g_autoptr(GPtrArray) tops = holders_tops(holders);
	GArray *amounts = amounts_new();
	FOR_EACH (const struct holder, top, tops) {
		if (!top->holdings)
			continue;
		FOR_EACH_ITEM (const struct holding, holding, top->holdings)
			g_array_append_vals(
			        amounts,
			        &(struct amount){by_site ? holding->site : holding->type,
			                         holding->objects, holding->bytes},
			        1);
	}
	amounts_merge(amounts);
	return amounts;
}
