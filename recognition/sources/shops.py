"""Shopify and WooCommerce spread a product over several rows. Here each row comes to say all of it."""

from dataclasses import replace

from recognition.sources.tables import LabelTable, Row


def with_whole_products(table: LabelTable) -> LabelTable:
    handle = table.named("Handle") or table.named("URL handle")
    if handle and (table.named("Image Src") or table.named("Product image URL")):
        return _shopify(table, handle)
    if all(map(table.named, ("Type", "SKU", "Name", "Images"))):
        return _woocommerce(table)
    return table


def _shopify(table: LabelTable, handle: str) -> LabelTable:
    """Only a product's first row has its title. The others add photos and variants."""
    firsts: dict[str, Row] = {}
    rows = [_completed(table, row, firsts.setdefault(row[handle], row)) for row in table.rows]
    return replace(table, rows=rows, product_column=handle)


def _woocommerce(table: LabelTable) -> LabelTable:
    """A variation's photo shows its parent product. A product with no SKU goes by its name."""
    sku, name, parent = (table.named(heading) for heading in ("SKU", "Name", "Parent"))
    products = {key: row for row in table.rows for key in (row[sku], f"id:{row[table.named('ID')]}") if key}
    rows = []
    for row in table.rows:
        product = products.get(row[parent], row)
        own = {column: row[column] for column in table.image_columns()}
        cells = (
            {column: product[column] for column in table.columns} | own | {sku: product[sku] or product[name]}
        )
        rows.append(replace(row, cells=list(cells.values())))
    return replace(table, rows=rows)


def _completed(table: LabelTable, row: Row, first: Row) -> Row:
    photos = table.image_columns()
    return replace(
        row, cells=[row[each] or ("" if each in photos else first[each]) for each in table.columns]
    )
