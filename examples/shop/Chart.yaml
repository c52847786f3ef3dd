apiVersion: v2
name: shop
description: The small chart that scripts/demo installs
version: 1.0.0
