/* The hash index through which ledger_find() looks up entries by address. */
#ifndef GCLIFE_LEDGER_INDEX_H
#define GCLIFE_LEDGER_INDEX_H

/* Invalidates the index. Call this after entries have changed their positions. */
void ledger_index_forget(void);
void ledger_index_release(void);

#endif
