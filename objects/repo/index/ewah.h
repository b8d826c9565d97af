#ifndef OBJECTS_REPO_INDEX_EWAH_H
#define OBJECTS_REPO_INDEX_EWAH_H

#include "lib/cursor.h"

/*
 * Takes a bitmap in git's run-length encoding, and sets @bits[i] for each bit i that it has.
 * False if it is malformed or has a bit at or past @count.
 */
bool cursor_take_ewah(bool *bits, size_t count, struct span *in);

#endif
