// The translations include this, and use nothing that <metal_stdlib> lacks.
