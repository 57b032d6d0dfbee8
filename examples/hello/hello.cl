kernel void hello(void) {
    if (get_sub_group_local_id() == 0) {
        printf("hello from wave %u of workgroup %u, which has %u lanes\n", get_sub_group_id(), (uint)get_group_id(0),
               get_sub_group_size());
    }
}
