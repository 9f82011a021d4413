/* The yardstick for the kernel: the 2xN sliding puzzle and nothing else, into the same arrays.
   It knows the number of states beforehand, so nothing grows. Prints the states and the seconds. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CELLS = 2 * COLUMNS };

int main(void) {
    struct timespec began, ended;
    clock_gettime(CLOCK_MONOTONIC, &began);
    size_t most = 1;
    for (int n = 3; n <= CELLS; n++) most *= n;
    int bits = 1;
    while (((size_t)1 << bits) < 2 * most) bits++;
    uint64_t *states = malloc(most * 8), *offsets = calloc(most + 1, 8);
    uint32_t *table = calloc((size_t)1 << bits, 4), *depth = calloc(most, 4);
    uint32_t *targets = malloc(3 * most * 4);
    uint8_t *labels = malloc(3 * most);
    const uint64_t golden = 0x9E3779B97F4A7C15, ones = 0x1111111111111111;

    uint64_t start = 0; /* four bits a cell, and the blank first */
    for (int cell = 1; cell < CELLS; cell++) start |= (uint64_t)(CELLS - cell) << 4 * cell;
    size_t size = 1, moves = 0;
    states[0] = start;
    table[start * golden >> (64 - bits)] = 1;
    for (size_t done = 0; done < size; done++) {
        uint64_t state = states[done];
        int blank = __builtin_ctzll((state - ones) & ~state & ones << 3) / 4;
        int column = blank % COLUMNS;
        int others[4] = {blank - COLUMNS, blank < COLUMNS ? blank + COLUMNS : -1,
                         column > 0 ? blank - 1 : -1, column < COLUMNS - 1 ? blank + 1 : -1};
        for (int rule = 0; rule < 4; rule++) {
            if (others[rule] < 0) continue;
            uint64_t tile = state >> 4 * others[rule] & 15;
            uint64_t child = state ^ tile << 4 * others[rule] ^ tile << 4 * blank;
            size_t slot = child * golden >> (64 - bits);
            while (table[slot] && states[table[slot] - 1] != child)
                slot = (slot + 1) & (((size_t)1 << bits) - 1);
            if (!table[slot]) {
                depth[size] = depth[done] + 1;
                states[size] = child;
                table[slot] = ++size;
            }
            targets[moves] = table[slot] - 1;
            labels[moves++] = rule;
        }
        offsets[done + 1] = moves;
    }
    clock_gettime(CLOCK_MONOTONIC, &ended);
    /* Reading the arrays keeps the compiler from dropping them. */
    volatile uint64_t used = offsets[size] + targets[moves / 2] + labels[moves / 2] + depth[size - 1];
    (void)used;
    printf("%zu %f\n", size, ended.tv_sec - began.tv_sec + (ended.tv_nsec - began.tv_nsec) / 1e9);
    return 0;
}
