/* Compacts the ledger by removing dead objects and holes. ledger.h declares the other sweeps. */
#ifndef GCLIFE_LEDGER_SWEEP_H
#define GCLIFE_LEDGER_SWEEP_H

/* Removes only the holes. */
void ledger_close_holes(void);

#endif
