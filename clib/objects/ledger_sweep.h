/* Takes the dead and the holes out of the ledger, for ledger_sweep_unmarked() and its kin. */
#ifndef GCLIFE_LEDGER_SWEEP_H
#define GCLIFE_LEDGER_SWEEP_H

void ledger_close_holes(void);

#endif
