// Builds the decode tree. Each node branches on the run of bits that best separates its rows. A row
// that leaves some of those bits open goes to every child that it could match.

#include <stdlib.h>

#include "model.h"

enum { MAX_WIDTH = 8, LEAF_SIZE = 3 };

typedef struct {
  const Row **items;
  size_t count;
} Rows;

static bool goes_to(const Row *row, TableNode node, unsigned child) {
  return bit_field((row->bits ^ child << node.shift) & row->mask, node.shift, node.width) == 0;
}

// How many rows a word of a typical row still has to be compared with, weighed by the tree's
// growth.
static double cost_of(Rows rows, TableNode node) {
  double count[1 << MAX_WIDTH] = {0};
  double share[1 << MAX_WIDTH] = {0};
  for (size_t i = 0; i < rows.count; i++) {
    unsigned open = (unsigned)bit_field(~rows.items[i]->mask, node.shift, node.width);
    unsigned fixed = (unsigned)bit_field(rows.items[i]->bits, node.shift, node.width);
    unsigned choice = 0;
    do {
      count[fixed | choice]++;
      share[fixed | choice] += 1.0 / (1 << __builtin_popcount(open));
      choice = (choice - open) & open;
    } while (choice);
  }
  double compared = 0;
  double size = 0;
  for (unsigned child = 0; child < 1U << node.width; child++) {
    compared += count[child] * share[child] / (double)rows.count;
    size += count[child] + 0.25;
  }
  double growth = size / (double)rows.count;
  return compared * growth * growth;
}

// A node without a width if no branching pays.
static TableNode choose_field(Rows rows, uint32_t known) {
  TableNode best = {0};
  double best_cost = (double)rows.count;
  for (uint8_t width = 1; width <= MAX_WIDTH && rows.count > LEAF_SIZE; width++) {
    for (unsigned shift = 0; shift + width <= 32; shift++) {
      TableNode node = {0, (uint8_t)shift, width};
      if (bit_field(known, shift, width))
        continue;
      double cost = cost_of(rows, node);
      if (cost < best_cost) {
        best = node;
        best_cost = cost;
      }
    }
  }
  return best;
}

static TableNode build_leaf(Model *model, Rows rows) {
  if (rows.count == 0)
    return (TableNode){0};
  TableNode leaf = {.first = (uint16_t)model->candidates.count};
  for (size_t i = 0; i < rows.count; i++)
    *APPEND(model, model->candidates) = (uint16_t)(rows.items[i] - model->rows.items);
  *APPEND(model, model->candidates) = TABLE_END;
  return leaf;
}

static Rows new_rows(Model *model, size_t capacity) {
  return (Rows){allocate(model, capacity * sizeof(const Row *)), 0};
}

static TableNode build_node(Model *model, Rows rows, uint32_t known) {
  TableNode node = choose_field(rows, known);
  if (node.width == 0)
    return build_leaf(model, rows);
  node.first = (uint16_t)model->nodes.count;
  for (unsigned child = 0; child < 1U << node.width; child++)
    *APPEND(model, model->nodes) = (TableNode){0};
  Rows part = new_rows(model, rows.count);
  for (unsigned child = 0; child < 1U << node.width; child++) {
    part.count = 0;
    for (size_t i = 0; i < rows.count; i++)
      if (goes_to(rows.items[i], node, child))
        part.items[part.count++] = rows.items[i];
    model->nodes.items[node.first + child] =
        build_node(model, part, known | (uint32_t)low_mask(node.width) << node.shift);
  }
  return node;
}

static int compare_priorities(const void *left, const void *right) {
  const Row *a = *(const Row *const *)left;
  const Row *b = *(const Row *const *)right;
  int difference = (int)b->print_priority - (int)a->print_priority;
  return difference ? difference : (int)a->order - (int)b->order;
}

void build_decode_tree(Model *model) {
  Rows rows = new_rows(model, model->rows.count);
  for (size_t i = 0; i < model->rows.count; i++)
    if (!model->rows.items[i].base || model->rows.items[i].print_priority > 0)
      rows.items[rows.count++] = &model->rows.items[i];
  qsort(rows.items, rows.count, sizeof(const Row *), compare_priorities);
  *APPEND(model, model->candidates) = TABLE_END;  // The list of every empty leaf.
  TableNode *root = APPEND(model, model->nodes);
  *root = build_node(model, rows, 0);
}
