/* Finds the ledger's entries by address, for ledger_find(). */
#ifndef GCLIFE_LEDGER_INDEX_H
#define GCLIFE_LEDGER_INDEX_H

/* The entries have moved. */
void ledger_index_forget(void);
void ledger_index_release(void);

#endif
