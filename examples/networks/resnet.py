"""Builds a ResNet whose weights have no types, and prints the types that inference gives them.

Run it as `python resnet.py [18|34|50]`.
"""

import argparse

import opforge as of
from opforge import ops

BLOCKS_PER_STAGE = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3)}


class _Layers:
    """Makes layers, and keeps the untyped variables that stand for their weights."""

    def __init__(self) -> None:
        self.weights: list[of.Var] = []

    def weight(self, name: str) -> of.Var:
        self.weights.append(of.Var(name))
        return self.weights[-1]

    def conv(self, name: str, x: of.Expr, channels: int, size: int, stride: int = 1) -> of.Expr:
        """A convolution followed by a batch norm."""
        x = ops.nn.conv2d(
            x,
            self.weight(f"{name}.weight"),
            channels=channels,
            kernel_size=[size, size],
            strides=[stride, stride],
            padding=[size // 2, size // 2],
        )
        gamma, beta, mean, var = (
            self.weight(f"{name}.{part}") for part in ("gamma", "beta", "mean", "var")
        )
        return of.TupleGetItem(ops.nn.batch_norm(x, gamma, beta, mean, var), 0)

    def basic(self, name: str, x: of.Expr, channels: int, stride: int) -> of.Expr:
        x = ops.nn.relu(self.conv(f"{name}.conv1", x, channels, 3, stride))
        return self.conv(f"{name}.conv2", x, channels, 3)

    def bottleneck(self, name: str, x: of.Expr, channels: int, stride: int) -> of.Expr:
        x = ops.nn.relu(self.conv(f"{name}.conv1", x, channels // 4, 1))
        x = ops.nn.relu(self.conv(f"{name}.conv2", x, channels // 4, 3, stride))
        return self.conv(f"{name}.conv3", x, channels, 1)


def resnet(
    depth: int = 18, batch: int | str = 1, size: int = 224, classes: int = 1000
) -> of.Function:
    """Returns the network before inference. Its parameters are the images, then the weights."""
    layers = _Layers()
    branch, width = (layers.bottleneck, 256) if depth >= 50 else (layers.basic, 64)
    images = of.Var("images", of.TensorType([batch, 3, size, size], "float32"))

    channels = 64
    x: of.Expr = ops.nn.relu(layers.conv("stem", images, channels, 7, stride=2))
    x = ops.nn.max_pool2d(x, pool_size=[3, 3], strides=[2, 2], padding=[1, 1])
    for stage, blocks in enumerate(BLOCKS_PER_STAGE[depth]):
        for block in range(blocks):
            name = f"stage{stage + 1}.block{block + 1}"
            stride = 2 if stage > 0 and block == 0 else 1
            shortcut: of.Expr = x
            if channels != width << stage:
                channels = width << stage
                shortcut = layers.conv(f"{name}.shortcut", x, channels, 1, stride)
            x = ops.nn.relu(ops.add(branch(name, x, channels, stride), shortcut))

    x = ops.nn.batch_flatten(ops.nn.global_avg_pool2d(x))
    x = ops.nn.dense(x, layers.weight("classifier.weight"), units=classes)
    x = ops.nn.bias_add(x, layers.weight("classifier.bias"))
    return of.Function([images, *layers.weights], ops.nn.softmax(x))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("depth", type=int, nargs="?", choices=BLOCKS_PER_STAGE, default=18)
    network = of.infer_type(resnet(parser.parse_args().depth, batch="n"))
    for param in network.params:
        print(f"{param.name}: {param.checked_type}")
    print(f"result: {network.body.checked_type}")


if __name__ == "__main__":
    main()
