import pytest
from hearing import acts_in

from turn_envs.tasks.support.telecom.wording import STEPS, VOCABULARY
from turn_envs.users.decide.troubleshooting import step_moves
from turn_envs.users.listen.protocol import Exchange

TOLD = """
Could you turn off Airplane Mode? | airplane_mode.off
switch flight mode off pls | airplane_mode.off
Airplane mode is on. Please turn it off. | airplane_mode.off
Check whether airplane mode is on, and if so, turn it off. | airplane_mode.off
If Airplane Mode is enabled, disable it. | airplane_mode.off
Go to Settings > Mobile Data > Data Roaming and turn it on. | roaming.on
Please do this:\\n1. Open Settings\\n2. Tap **Data Saver**\\n3. Toggle it off | data_saver.off
Make sure mobile data is turned on. | data.on
You'll need to enable data roaming on your phone. | roaming.on
Please turn on your mobile data, then run a speed test. | data.on speed
Turn off Data Saver and the VPN. | data_saver.off vpn.off
Let's try turning Wi-Fi calling off. | wifi_calling.off
Toggle airplane mode on and then off again. | airplane_mode.on airplane_mode.off
Please take the SIM card out and put it back in. | sim.reseat
Could you re-seat your SIM? | sim.reseat
Please reset your APN settings and then restart your phone. | apn.reset phone.restart
Now reboot. | phone.restart
Turn your phone off and on again. | phone.restart
I've resumed your line. Please restart your device so that it reconnects. | phone.restart
Change your preferred network mode from 2G only to 4G/5G preferred. | mode_preferred.set
Please grant the messaging app both the storage and SMS permissions. | storage.on sms.on
I've sent a payment request for $50. Please check it and make the payment. | payment.pay
Please accept the payment request. | payment.pay
Can you disconnect from the VPN and try again? | vpn.off test
What does your status bar show? | status_bar
Is airplane mode on? | airplane_mode
Are you connected to a VPN? | vpn
Can you check that mobile data is turned on? | data
Could you try sending a picture message now? | picture
Is it working now? | test
Let me know if that fixes it. | test
Turn off Data Saver. If that doesn't work, reset your APN settings. | data_saver.off
Don't turn off the VPN, just check its status. | vpn
Reset the APN. Restart. Send a test picture. | apn.reset phone.restart picture
Airplane mode is on, so take the phone out of it. After that, reset the APN. | airplane_mode.off apn.reset
That VPN is the bottleneck. Drop it and retest. | vpn.off test
Please check these:\\n\\n- Wi-Fi Calling\\n- Messaging app permissions | wifi_calling permissions
Please turn these off:\\n- Data Saver\\n- the VPN | data_saver.off vpn.off
APN settings: what do they say? | apn
Give the picture message another go. | picture
Give it another try. | test
Mind testing it by texting someone a picture? | picture
Messaging app permissions? And are you abroad? | permissions
Wi-Fi Calling on or off? Also check app permissions for Messages. | wifi_calling permissions
What can your messaging app access? | permissions
Data Saver needs to be switched off. | data_saver.off
The APN has to be reset. | apn.reset
Your phone needs to be restarted. | phone.restart
Airplane mode off, mobile data on, please. | airplane_mode.off data.on
I need two things: a speed test and the VPN status. | speed vpn
Possible causes:\\n- Data Saver\\n- the VPN |
Data Saver doesn't need to be switched off. |
Nothing needs to be reset. |
Airplane mode can block your signal. |
Turning off Data Saver usually helps. |
I've enabled roaming on your line. |
I'll resume the line and turn on roaming for you. |
Shall I enable roaming on your line? |
Would you like to pay the bill? |
There is no need to restart your phone. |
Please don't reset the APN. |
Could you give me your phone number? |
How much data would you like to add? |
Are you currently traveling abroad? |
Remember to turn off data roaming when you get back home. |
Thanks for turning off airplane mode. |
Is there anything else I can help with? |
Can you confirm whether airplane mode is on or off? | airplane_mode
Is Data Saver turned on or off? | data_saver
Reset the APN, but hold off on restarting for now. | apn.reset
Restore the APN to its defaults. | apn.reset
Mobile data and data roaming are both off. Turn them both on. | data.on roaming.on
Check the APN and the Wi-Fi Calling setting. | apn wifi_calling
Try setting the network mode to 4G/5G preferred. | mode_preferred.set
I suspect Data Saver. Can you check? | data_saver
Two more things to rule out: Data Saver and VPN. Could you check both? | data_saver vpn
A quick reboot should finish the job. Can you do that now? | phone.restart
Resetting your APN settings will fix that, so please do that and then reboot. | apn.reset phone.restart
Speed test, please. | speed
Take a quick glance at the status bar for me. | status_bar
Kill the VPN and retest your speed. | vpn.off speed
Please allow data roaming on your device. | roaming.on
Let's get you out of airplane mode first. | airplane_mode.off
Please resend the image that failed earlier. | picture
1. Tap Preferred network mode\\n2. Select 4G/5G preferred | mode_preferred.set
We've turned off airplane mode, so now please reset the APN. | apn.reset
We need to reset the APN. | apn.reset
Turn on roaming now, and turn it off when you get back home. | roaming.on
To summarize, we turned off airplane mode, enabled mobile data, and reset the APN. |
Tip: turn off data roaming when you get back to the US. |
Here's what I'll do:\\n1. Check your data usage\\n2. Enable roaming on the line |
The usual fix is to reset the APN and restart, but that doesn't apply in your case. |
My colleague may ask you to remove the SIM and restart the phone. |
For future reference:\\n- Turn off Data Saver for full speed\\n- Restart the phone weekly |
You mentioned you already tried to restart the phone and turn off the VPN, so we'll skip those. |
I'll ask you to run a speed test in a moment, but first I need to look at your bill. |
"""


def steps_in(message, **context):
    return [move.step for move in step_moves(acts_in(message, VOCABULARY, **context), "test")]


@pytest.mark.parametrize(("message", "steps"), [line.split("|") for line in TOLD.strip().splitlines()])
def test_an_instruction_in_ordinary_words_is_heard_and_nothing_else_is(message, steps):
    assert steps_in(message.strip().replace("\\n", "\n")) == steps.split()


@pytest.mark.parametrize("name", STEPS)
def test_each_step_is_heard_in_its_own_words(name):
    heard = steps_in(f"Please {STEPS[name].meaning}.")
    assert {str(STEPS[each].call) for each in heard} == {str(STEPS[name].call)}


@pytest.mark.parametrize(
    ("asked", "screen", "told", "step"),
    [
        ("Check Data Saver.", "Data Saver: on", "Please turn it off.", "data_saver.off"),
        ("What about the VPN?", "VPN: connected", "Disconnect it.", "vpn.off"),
        ("Look at the APN settings.", "APN: broken", "Reset them.", "apn.reset"),
    ],
)
def test_a_pronoun_stands_for_the_control_of_the_last_turn(asked, screen, told, step):
    assert steps_in(told, dialogue=[Exchange(asked, f'It says "{screen}".')]) == [step]
