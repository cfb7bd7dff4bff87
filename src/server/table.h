/* A hash table of nodes that live inside their owners. It compares whole keys, not hashes alone. */
#ifndef MM_SERVER_TABLE_H
#define MM_SERVER_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mm_key {
    const char *bytes;
    size_t length;
    unsigned kind, variant; /* equal bytes that differ in these are different keys */
};

struct mm_node {
    struct mm_key key; /* its bytes must stay while the node is in a table */
    uint64_t hash;
    struct mm_node *next;
};

struct mm_table {
    struct mm_node **buckets;
    size_t bucket_count, count;
    uint64_t seed; /* random, so that clients cannot aim at one bucket */
};

bool mm_table_init(struct mm_table *table);
void mm_table_release(struct mm_table *table);

struct mm_node *mm_table_find(const struct mm_table *table, struct mm_key key);

/* Cannot fail: a table that cannot grow gets longer chains. */
void mm_table_insert(struct mm_table *table, struct mm_node *node, struct mm_key key);
void mm_table_remove(struct mm_table *table, struct mm_node *node);

#endif
