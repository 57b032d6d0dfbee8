typedef struct Node {
    float weight;
    global struct Node *next;
} Node;

typedef struct {
    global Node *head;
    float scale;
} Walk;

global float bias;

// Work-item i adds up the first i + 1 nodes.
kernel void list(global float *sums, Walk walk) {
    float sum = bias;
    global Node *node = walk.head;
    for (size_t i = 0; node && i <= get_global_id(0); i++, node = node->next) sum += walk.scale * node->weight;
    sums[get_global_id(0)] = sum;
}
