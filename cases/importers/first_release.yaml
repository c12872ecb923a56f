# The operators of release 0.1.0. Their rows of TTK were never a plugin's, so they are not now. Never add to this.
[add, addmm, arg_max_grad, argmax, argmin, avg_pool, avg_pool_backward, bmm, cast, cat, circular_pad,
 circular_pad_grad, conv1d, conv2d, conv3d, conv_transpose, convolution_backward, cumsum, div, embedding_backward,
 exp, gather, gelu, index_add, index_copy, index_fill, index_put, index_put_accumulate, index_select, layer_norm,
 matmul, max_pool, max_pool_backward, mean, mul, nonzero, pad_v2, permute, pow, reflection_pad, reflection_pad_grad,
 repeat_interleave, repeat_interleave_grad, replication_pad, replication_pad_grad, rms_norm, scatter, scatter_add,
 softmax, softmax_backward, softplus, sort, split, sum, tanh, topk, var]
