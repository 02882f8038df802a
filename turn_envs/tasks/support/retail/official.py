"""τ²-bench's retail tasks, and the shape against which their database is checked."""

from functools import partial
from typing import Literal

from msgspec import Struct

from turn_envs.tasks.support.retail.tools import FUNCTIONS
from turn_envs.tasks.support.tau2.files import Layout, checked
from turn_envs.tasks.support.tau2.task import OfficialTask


class Address(Struct):
    address1: str
    address2: str
    city: str
    country: str
    state: str
    zip: str


class Variant(Struct):
    item_id: str
    options: dict[str, str]
    available: bool
    price: float


class Product(Struct):
    name: str
    product_id: str
    variants: dict[str, Variant]


class Name(Struct):
    first_name: str
    last_name: str


class CreditCard(Struct, tag_field="source", tag="credit_card"):
    id: str


class PayPal(Struct, tag_field="source", tag="paypal"):
    id: str


class GiftCard(Struct, tag_field="source", tag="gift_card"):
    id: str
    balance: float


class User(Struct):
    user_id: str
    name: Name
    address: Address
    email: str
    payment_methods: dict[str, CreditCard | PayPal | GiftCard]
    orders: list[str]


class Item(Struct):
    name: str
    product_id: str
    item_id: str
    price: float
    options: dict[str, str]


class Payment(Struct):
    transaction_type: Literal["payment", "refund"]
    amount: float
    payment_method_id: str


class Order(Struct):
    order_id: str
    user_id: str
    address: Address
    items: list[Item]
    status: str
    payment_history: list[Payment]


class Database(Struct):
    products: dict[str, Product]
    users: dict[str, User]
    orders: dict[str, Order]


class OfficialRetail(OfficialTask):
    functions, distractors_in, layout = FUNCTIONS, __package__, Layout(partial(checked, Database))
