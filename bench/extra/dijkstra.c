// Scattered loads and unpredictable branches: shortest paths with a binary heap.
#include <stdint.h>
#include <string.h>

#include "common.h"

enum { NODES = 20000, DEGREE = 6, ROUNDS = 85 };

typedef struct {
  uint32_t node, length;
} Edge;

static Edge edges[NODES][DEGREE], heap[NODES * DEGREE + 1];
static uint32_t distance[NODES];
static size_t heap_size;

static void push(Edge entry) {
  size_t at = heap_size++;
  for (; at > 0 && heap[(at - 1) / 2].length > entry.length; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = entry;
}

static Edge pop(void) {
  Edge least = heap[0], last = heap[--heap_size];
  size_t at = 0;
  for (size_t child = 1; child < heap_size; at = child, child = 2 * at + 1) {
    if (child + 1 < heap_size && heap[child + 1].length < heap[child].length)
      child++;
    if (last.length <= heap[child].length)
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return least;
}

static void search(uint32_t source) {
  memset(distance, 0xff, sizeof distance);
  distance[source] = 0;
  push((Edge){source, 0});
  while (heap_size > 0) {
    Edge nearest = pop();
    if (nearest.length > distance[nearest.node])
      continue;
    for (int i = 0; i < DEGREE; i++) {
      Edge edge = edges[nearest.node][i];
      edge.length += nearest.length;
      if (edge.length < distance[edge.node]) {
        distance[edge.node] = edge.length;
        push(edge);
      }
    }
  }
}

int main(void) {
  for (int node = 0; node < NODES; node++) {
    for (int i = 0; i < DEGREE; i++) {
      edges[node][i].node = next_random() % NODES;
      edges[node][i].length = 1 + next_random() % 1000;
    }
  }
  uint64_t sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    search(next_random() % NODES);
    for (int node = 0; node < NODES; node++)
      sum = sum * 31 + distance[node];
  }
  return report("dijkstra", sum);
}
