#ifndef T_UNIT_MAP_SUPPORT_H
#define T_UNIT_MAP_SUPPORT_H

/* The current directory stands for a SHA-256 repository with a SHA-1 table. */

#include "lib/file.h"
#include "objects/map/writer.h"
#include "t/unit/lib/harness.h"

#define TABLE_DIR "vcs/map/sha1"

struct map_builder new_builder(void);
/* A pair that depends on @number alone and looks random. */
struct map_pair numbered_pair(uint32_t number, uint8_t flags);
/* These assert nothing, so any thread may call them. @original may be NULL. */
int write_pair(struct map_pair pair, const char *original, struct vcs_error *err);
int write_numbered(uint32_t first, uint32_t count);

/* The caller frees *@set. */
const struct map_table *open_table(struct map_set **set);
size_t count_files(void);
struct path first_file(void);
void overwrite(const char *path, struct span contents);

void assert_pair(const struct map_pair *actual, struct map_pair expected);
void assert_table_has(const struct map_table *table, struct map_pair expected);
void assert_mentions(const struct vcs_error *err, const char *words);

#endif
